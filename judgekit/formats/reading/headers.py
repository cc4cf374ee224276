"""Which column holds which field: the usual spellings, and the user's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from judgekit.core.errors import InputError, listed, quoted, suggestion
from judgekit.core.remedies import Option
from judgekit.core.rubric import name_key
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.tables.table import HeaderScore, Table, objects


@dataclass
class Headers:
    """The user's own names for columns.

    `own` maps a field, or `labels.field` for one file alone, to the user's name for its column. The `fixed` columns
    have been given a role, so their names say nothing.
    """

    own: Mapping[str, str] = field(default_factory=dict)
    fixed: Collection[str] = ()
    _used: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        known = {name for role, names in FIELDS.items() for plain in names for name in (plain, f"{role}.{plain}")}
        for name in self.own.keys() - known - {"side"}:
            plain = sorted(name for name in known if "." not in name)
            raise InputError(t"{Option('columns', '')}: {quoted(name)} is not a field.", suggestion(name, plain))

    def scorer(self, role: str, also: Collection[str] = (), named: Collection[str] = ()) -> HeaderScore:
        """Return a measure of how much a row looks like the header of a table of this role, or of any.

        A header has a column that the user `named`, an id column, or two of an item's fields. The more names it has
        that are known, or are in `also`, the better.
        """
        roles = [role] if role else list(FIELDS)
        spellings = [
            {*keys, *self._mapped(each, name).values()} for each in roles for name, keys in FIELDS[each].items()
        ]
        ids, known = spellings[0], set(map(name_key, also)).union(*spellings)

        def score(names: Sequence[str]) -> int:
            keys = set(map(name_key, names))
            if own := len(keys.intersection(map(name_key, named))):
                return 2 * own + len(keys & known)
            return len(keys & known) if keys & ids or ("items" in roles and len(keys & known) > 1) else 0

        return score

    def match(
        self,
        table: Table,
        role: str,
        *,
        taken: Collection[str] = (),
        only: Collection[str] = (),
        first: Collection[str] = (),
    ) -> dict[str, str]:
        """Return the column of each field, or of `only` these, that the table has. `taken` columns are left alone.

        Where several could hold a field, that is an error; but a field in `first` takes the first of them.
        """
        free = {name: name_key(name) for name in table.header if name not in taken}
        parts = {name_key(part) for name in self.own.values() if "+" in name for part in name.split("+")}
        parts -= set(FIELDS["items"]["system"]) if role == "items" else set()
        found: dict[str, str] = {}
        for name in FIELDS[role]:
            for option, key in self._mapped(role, name).items():
                if name not in found and (columns := [column for column in free if free[column] == key]):
                    found[name] = columns[0]
                    self._used.add(option)
        for name, keys in FIELDS[role].items():
            if name in found or (only and name not in only):
                continue
            spent = {*found.values(), *self.fixed, *(column for column in free if free[column] in parts)}
            columns = [column for column, key in free.items() if key in keys and column not in spent]
            columns = [column for column in columns if free[column] == keys[0]] or columns
            if len(columns) > 1 and name not in first:
                raise InputError(
                    f"{table.source}: the {name} could be in any of these columns: {listed(columns)}.",
                    t"Say which: {Option('columns', columns[0], f'{role}.{name}')}.",
                )
            if columns:
                found[name] = columns[0]
        return found

    def combined(self, table: Table) -> Table:
        """Return the table with a column for each name such as `doc+system`, which joins the cells of those two."""
        spelt = {name_key(name): name for name in table.header}
        for name in self.own.values():
            parts = [spelt.get(name_key(part), "") for part in name.split("+")]
            if len(parts) > 1 and all(parts) and name_key(name) not in spelt:
                rows = zip(*map(table.text, parts), strict=True)
                table = table.with_column(name, objects("/".join(row) if any(row) else "" for row in rows))
        return table

    def check_all_used(self) -> None:
        for option in self.own.keys() - self._used:
            given = Option("columns", self.own[option], option)
            raise InputError(t"{given}: no file that has this field has a column {quoted(self.own[option])}.")

    def _mapped(self, role: str, name: str) -> dict[str, str]:
        options = [f"{role}.{name}", name, *({"id": ["item_id"], "item_id": ["id"]}.get(name, []))]
        return {option: name_key(self.own[option]) for option in options if option in self.own}


def no_column(table: Table, field: str) -> InputError:
    found = listed(filter(None, table.header))
    two = t" If it is in two columns: {Option('columns', 'ONE+OTHER', 'id')}." if field.endswith("id") else ""
    return InputError(
        f"{table.source}: no column holds the {field} (there are: {found}).",
        t"Name it: {Option('columns', 'NAME', field)}.{two}",
    )


def column_named(table: Table, name: str) -> str:
    """Return the table's own spelling of a column that the user named."""
    columns = (
        [name] if name in table.header else [column for column in table.header if name_key(column) == name_key(name)]
    )
    if len(columns) != 1:
        raise InputError(
            f"{table.source}: there is no column {quoted(name)}. {suggestion(name, filter(None, table.header))}"
        )
    return columns[0]
