"""What filters need of a stored outcome. They cannot import that itself, since it uses them to set papers aside."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from sqlalchemy import ColumnElement, Connection, Table

from webapp.audit.account import Account
from webapp.audit.fates import Grounds
from webapp.audit.outcome import Cluster
from webapp.audit.studies import Studies
from webapp.engine.types import Record, Settings
from webapp.kinds.base import Kind
from webapp.store.projects import Project

Worked = TypeVar("Worked")


class Queryable(Protocol):
    project: Project
    connection: Connection
    kind: Kind

    @property
    def settings(self) -> Settings: ...

    @property
    def about(self) -> Mapping[str, Any]: ...

    @property
    def account(self) -> Account: ...

    @property
    def grounds(self) -> Grounds: ...

    @property
    def studies(self) -> Studies: ...

    def owns(self, table: Table) -> ColumnElement[bool]: ...

    def clusters_of(self, records: Collection[int]) -> dict[int, int]: ...

    def records(self) -> Iterator[tuple[Record, int]]: ...

    def load(self, ids: Sequence[int]) -> Iterator[Cluster]: ...

    def remembered(self, name: Hashable, work_out: Callable[[], Worked]) -> Worked: ...
