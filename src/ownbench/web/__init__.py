"""The server: check the token, call the API, fill a template."""
