"""A table of graphs has no koans, pieces or white and black stones, on any page."""

import re

from tests.service.classroom.classes import words_of
from tests.web import stories
from tests.web.test_every_route import ONE, play  # noqa: F401

PAGES = ("master", "student", "screen", "history", "export", "rounds/1")
OF_PYRAMIDS = re.compile(r"(?i).{0,40}\b(?:koans?|white|black|pyramids?|pieces|(?:its|the) stone)\b.{0,40}")


def test_a_graph_tables_pages_use_its_own_words(play):  # noqa: F811
    def look(story, _):
        code = story.student.code
        paths = [f"/api/tables/{code}/master/hints", *(f"/t/{code}/{page}" for page in PAGES)]
        replies = [story.roles[role].get(path) for role in ("master", "student") for path in paths]
        texts = [each.json.get("html", "") if each.is_json else each.text for each in replies]
        labels = [label for text in texts for label in re.findall(r'(?:aria-label|data-confirm|alt)="([^"]*)"', text)]
        return {found for text in (*map(words_of, texts), *labels) for found in OF_PYRAMIDS.findall(text)}

    _, seen = play(stories.OfGraphs, ONE, look)
    assert " | ".join(sorted(set().union(*seen.values()))) == ""
