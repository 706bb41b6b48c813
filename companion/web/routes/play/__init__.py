"""The JSON API, one blueprint for each role or subject. docs/reference/http-api.md describes it."""
