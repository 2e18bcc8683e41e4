"""Converting a tree to rows of models.tree_nodes, with decoded categories and a text condition per branch."""

from collections.abc import Iterator, Sequence
from math import inf

from scoring.models.id3 import Split, Tree
from scoring.models.spec import Feature
from scoring.storage import Row

MAX_LISTED_VALUES = 8
NOT_RECORDED = "not recorded"

# The values of a column that can reach a node. None is the missing value.
ReachableValues = tuple[str | None, ...]


def build_node_rows(tree: Tree, features: Sequence[Feature], has_missing: Sequence[bool]) -> Iterator[Row]:
    """Yield the rows of models.tree_nodes in pre-order: a node, its left subtree, then its right subtree."""
    root_values = {
        column: (*(feature.vocabulary or ()), *([None] if has_missing[column] else []))
        for column, feature in enumerate(features)
    }
    pending: list[tuple[int, int | None, int, str, dict[int, ReachableValues]]] = [
        (0, None, 0, "everyone", root_values)
    ]
    for reading_order in range(len(tree.nodes)):
        node_id, parent_id, depth, condition, reachable = pending.pop()
        node = tree.nodes[node_id]
        row: Row = {"node_id": node_id, "parent_id": parent_id, "depth": depth, "reading_order": reading_order}
        row |= {"condition": condition, "people": node.row_count, "high_earners": node.positive_count}
        if split := node.split:
            feature, parent_values = features[split.column], reachable[split.column]
            row |= _build_split_fields(split, feature) | dict(zip(("left_id", "right_id"), node.children, strict=True))
            left_values = {*row.get("categories", ()), *([None] if split.missing_goes_left else [])}
            for child, is_left in zip(reversed(node.children), (False, True), strict=True):
                child_values = tuple(value for value in parent_values if (value in left_values) == is_left)
                condition_text = (
                    _format_numeric_condition(row["threshold"], is_left, None in child_values)
                    if feature.vocabulary is None
                    else _format_category_condition(child_values, parent_values)
                )
                pending.append(
                    (
                        child,
                        node_id,
                        depth + 1,
                        f"{feature.name} {condition_text}",
                        reachable | {split.column: child_values},
                    )
                )
        yield row


def _build_split_fields(split: Split, feature: Feature) -> Row:
    row: Row = {"column_name": feature.name, "gain": split.gain, "blanks_go_left": split.missing_goes_left}
    if feature.vocabulary is None:
        # As text, because JSON has no infinity.
        return row | {"threshold": repr(split.threshold)}
    codes = split.codes if split.threshold is None else range(int(max(split.threshold + 1, 0)))
    return row | {"categories": [feature.vocabulary[code] for code in codes]}


def _format_numeric_condition(threshold: str, is_left: bool, includes_missing: bool) -> str:
    if float(threshold) == -inf:
        return f"is {NOT_RECORDED}" if is_left else "is recorded"
    # A float32 has seven significant digits. Large values are written without an exponent.
    condition_text = f"{'<=' if is_left else '>'} {float(f'{float(threshold):.7g}'):.15g}"
    return f"{condition_text} (or {NOT_RECORDED})" if includes_missing else condition_text


def _format_category_condition(child_values: ReachableValues, parent_values: ReachableValues) -> str:
    """Return a condition that lists `child_values`, or, if they are many, negates the sibling's values."""
    child_set = set(child_values)
    sibling_values = [value for value in parent_values if value not in child_set]
    operator, listed_values = (
        ("is not", sibling_values)
        if len(child_values) > max(len(sibling_values), MAX_LISTED_VALUES // 2)
        else ("is", list(child_values))
    )
    if listed_values == [None]:
        return f"is {NOT_RECORDED}" if operator == "is" else "is recorded"
    names = [NOT_RECORDED if value is None else value for value in listed_values]
    if len(names) > MAX_LISTED_VALUES:
        names[MAX_LISTED_VALUES - 1 :] = [f"{len(names) - MAX_LISTED_VALUES + 1:,} others"]
    return f"{operator} {names[0]}" if len(names) == 1 else f"{operator} one of ({', '.join(names)})"
