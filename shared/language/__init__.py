"""Words of the 24 EU languages, and of any other: tokens, stop words, stems and detection."""
