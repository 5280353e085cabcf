"""Disjoint sets of record ids that remember which of them must stay apart."""


class Groups:
    """A record that was never joined is a group of its own, and costs nothing. A group's id is its lowest member."""

    def __init__(self) -> None:
        self._parent: dict[int, int] = {}
        self._lowest: dict[int, int] = {}
        self._barred: dict[int, dict[int, str]] = {}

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

    def barrier(self, a: int, b: int) -> str | None:
        """The reason that was given for keeping the groups of `a` and `b` apart."""
        barred = self._barred.get(self._root(a))
        return barred.get(self._root(b)) if barred else None

    def bar(self, a: int, b: int, reason: str) -> None:
        a, b = self._root(a), self._root(b)
        if a != b:
            self._barred.setdefault(a, {}).setdefault(b, reason)
            self._barred.setdefault(b, {}).setdefault(a, reason)

    def join(self, a: int, b: int) -> None:
        a, b = self._root(a), self._root(b)
        if a == b:
            return
        # The group with more barriers stays the root, so that each barrier moves only a few times.
        if len(self._barred.get(a, ())) < len(self._barred.get(b, ())):
            a, b = b, a
        self._parent[b] = a
        self._lowest[a] = min(self._lowest.get(a, a), self._lowest.pop(b, b))
        for other, reason in self._barred.pop(b, {}).items():
            del self._barred[other][b]
            self.bar(a, other, reason)
