"""A master who gives pictures of a table, and reads the page."""

from koan.notation import koan_notation
from tests.web.devices import RULE, Device


class Master(Device):
    @classmethod
    def of(cls, app, rule=RULE, mode="aid"):
        master = cls(app).open(mode=mode)
        master.do("rule", text=rule)
        return master

    def sees(self, *koans, calibration=None, **options):
        """Gives a picture, and the drafts that there then are."""
        self.app.services.reader.will_see(*koans, **options)
        response = self.send_picture(calibration=calibration)
        assert response.status_code == 200, response.text
        return self.drafts

    @property
    def drafts(self):
        return self.view()["master"]["drafts"]

    def sighting(self, draft):
        return self.table.snapshot.game.round.require_koan(draft["id"])

    def notation(self, draft):
        return koan_notation(self.sighting(draft).reading.koan)

    @property
    def koans(self):
        """The drafts, by their notation."""
        found = {self.notation(draft): draft for draft in self.drafts}
        assert len(found) == len(self.drafts)
        return found

    def says(self, draft, answer):
        """Answers “One koan or two?” as the page's buttons do."""
        asked = draft["grouping"]
        if asked["other"]:
            self.do({"one": "join", "two": "keep-apart"}[answer], koans=[draft["id"], asked["other"]])
        else:
            self.do({"one": "keep-whole", "two": "part"}[answer], koan=draft["id"], keys=asked["keys"])

    def part(self, name, **query):
        return self.get(f"{self.api}/master/parts", query_string=query).json["parts"][name]
