"""Thesaurus descriptors for documents."""
