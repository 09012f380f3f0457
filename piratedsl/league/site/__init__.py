"""A league's site: pages for people, and a small JSON API for the command line."""
