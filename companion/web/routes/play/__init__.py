"""The JSON API, one blueprint for each role or subject. docs/api.md describes it."""
