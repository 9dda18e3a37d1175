"""Stored documents with their descriptors, streamed in the formats that catalogues take."""
