"""The site's Flask routes: public pages, entrants' pages and the JSON API."""
