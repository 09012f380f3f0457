"""The front end: reads rule files, parses and checks them, and gives a `Game`."""
