"""Disjoint sets of record ids that remember which of them must stay apart."""


class Groups:
    """A record that was never joined is a group of its own, and costs nothing. A group's id is its lowest member."""

    def __init__(self) -> None:
        self._parent: dict[int, int] = {}
        self._lowest: dict[int, int] = {}
        self._apart: dict[int, dict[int, str]] = {}

    def _root(self, record: int) -> int:
        parent = self._parent
        root = record
        while root in parent:
            root = parent[root]
        while record != root:
            parent[record], record = root, parent[record]
        return root

    def of(self, record: int) -> int:
        root = self._root(record)
        return self._lowest.get(root, root)

    def together(self, a: int, b: int) -> bool:
        return self._root(a) == self._root(b)

    def why_apart(self, a: int, b: int) -> str | None:
        """Return the reason that was given for keeping the groups of `a` and `b` apart, if they are."""
        apart = self._apart.get(self._root(a))
        return apart.get(self._root(b)) if apart else None

    def keep_apart(self, a: int, b: int, reason: str) -> None:
        a, b = self._root(a), self._root(b)
        if a != b:
            self._apart.setdefault(a, {}).setdefault(b, reason)
            self._apart.setdefault(b, {}).setdefault(a, reason)

    def join(self, a: int, b: int) -> None:
        a, b = self._root(a), self._root(b)
        if a == b:
            return
        # The group with more barriers stays the root, so that each barrier moves only a few times.
        if len(self._apart.get(a, ())) < len(self._apart.get(b, ())):
            a, b = b, a
        self._parent[b] = a
        self._lowest[a] = min(self._lowest.get(a, a), self._lowest.pop(b, b))
        for other, reason in self._apart.pop(b, {}).items():
            del self._apart[other][b]
            self.keep_apart(a, other, reason)
