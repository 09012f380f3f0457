"""What a comparison found, as figures, sentences, a table and a page."""
