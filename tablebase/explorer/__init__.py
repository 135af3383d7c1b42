"""The local web page and its JSON routes. This needs the extra `web`."""
