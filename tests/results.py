"""Reads a project's results, in the browser and through the test client alike."""

import json
import re
from collections import defaultdict


class ReadsResults:
    """For a class that has `tab`, `download` and `log`."""

    def export(self, name):
        self.tab("Export")
        content = self.download(name)
        return json.loads(content) if name.endswith(".json") else content.decode()

    def exported_titles(self, name="merged_results.ris"):
        return sorted(re.findall(r"^TI  - (.*?)\r?$", self.export(name), re.MULTILINE))

    def clusters(self):
        """The record numbers of each merged cluster, as the audit log has them."""
        members = defaultdict(list)
        for record in self.log()["records"]:
            members[record["cluster"]].append(int(record["ref"]))
        return [its for its in members.values() if len(its) > 1]
