"""Lessons: the teacher's pages and API, and how pupils reach their seats."""

from companion.web.routes.lessons import api, joining, pages, rosters, set_quizzes

BLUEPRINTS = [each.blueprint for each in (api, joining, pages, rosters, set_quizzes)]
