"""Showing results: tables, JSON, CSV, progress bars and self-contained pages."""
