"""The pages and the JSON API of a game. docs/reference/http-api.md describes the API."""
