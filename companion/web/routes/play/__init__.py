"""The pages and the JSON API of a game. docs/reference/http-api.md describes the API."""

from companion.web.routes.play import hints, images, koans, lobby, master, pages, rules, student, updates, wording

BLUEPRINTS = [each.blueprint for each in (hints, images, koans, lobby, master, pages, rules, student, updates, wording)]
