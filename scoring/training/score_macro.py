"""Generating the macro models.score, which is reinstalled whenever the models in use change.

The scorecards are inlined as constants. DuckDB resolves a macro's tables in the caller's catalog, so a macro that read
models.bins would fail on a copy that is attached under another name.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import count

import msgspec
from msgspec import Struct

from scoring.formatting import format_list
from scoring.storage.database import Database, Row
from scoring.storage.scorecard_sql import CENSUS_SCORE, ScorecardSql, format_text_list
from scoring.storage.statements import Sql, Statement, join_sql, render_sql

HEADER = Sql("""\
-- The rows of any relation shaped like clean.donors, with score, basis and model_id. Each row is scored by its list's
-- model, unless as_list or with_model is set. The score is null for a donor who refused profiling, or whose features
-- are all null.
-- Grain: one row per row of the relation.
create or replace macro models.score(relation_name, as_list := null, with_model := null) as table
""")
# The prefix of the internal columns, which are excluded from the result.
PREFIX = "_almoner_"
LIST_INDEX, POINTS, STORED_INPUTS = Sql(f"{PREFIX}list"), Sql(f"{PREFIX}points"), Sql(f"{PREFIX}stored")
# The type of a column that the relation lacks. It casts to any other, and no model reads one.
MISSING_COLUMN_TYPE = "UUID"
CATALOG_PREFIX = Sql(r"regexp_extract(relation_name, '^(.+\.)(clean|views)\.', 1)")


class _ListModels(Struct, frozen=True):
    """A row of models.in_use. The row whose `list_name` is None is the default."""

    list_name: str | None
    census_id: str | None = msgspec.field(name="model_id")
    response_id: str | None = msgspec.field(name="results_model_id")


class _ModelRecord(Struct, frozen=True):
    model_id: str
    family: str
    target: str
    basis: str
    is_population_model: bool


def build_score_macro(db: Database, inputs: Row) -> Sql:
    """Return the `create macro` statement. `inputs` is the row of queries/pipeline/score_macro_inputs.sql."""
    lists = msgspec.convert(inputs["lists"], list[_ListModels])
    models = msgspec.convert(inputs["models"] or [], list[_ModelRecord])
    return render_sql(t"{HEADER}{_MacroBuilder(db, inputs['promoted'], lists, models).build_select()}")


class _MacroBuilder:
    """Builds nested selects that each add internal columns. Lists and models are indices, which compare fastest."""

    def __init__(
        self, db: Database, promoted_family: str, lists: list[_ListModels], models: list[_ModelRecord]
    ) -> None:
        self.promoted_family, self.lists, self.models = promoted_family, lists, models
        self.list_names = [row.list_name for row in lists if row.list_name is not None]
        self.model_indices = {model.model_id: index for index, model in enumerate(models, start=1)}
        self.census_scorecards: dict[str, ScorecardSql] = {}
        self.response_scorecards: dict[str, ScorecardSql] = {}
        for model in models:
            if model.family == "scorecard":
                scorecards = self.census_scorecards if model.is_population_model else self.response_scorecards
                scorecards[model.model_id] = ScorecardSql(db, model.model_id)
        scorecards = self.census_scorecards | self.response_scorecards
        names = [name for scorecard in scorecards.values() for name in scorecard.names]
        names += ["list_name", "donor_id", "is_profiling_refused"]
        self.aliases = {name: Sql(f"{PREFIX}input_{index}") for index, name in enumerate(dict.fromkeys(names))}
        self.points: list[float] = []
        self.from_clause = self._build_input_relation()
        self.counter = count()

    def build_select(self) -> Sql:
        census_model, response_model = self._add_model_columns()
        score = self._add_score_column(self.census_scorecards, census_model, lambda column, _: self._cast_input(column))
        model = census_model
        if self.response_scorecards:
            response_score = self._add_response_score_column(response_model, score)
            model, score = self._add_columns(
                t"case when {response_score} is null then {census_model} else {response_model} end",
                t"coalesce({response_score}, {score})",
            )
        [score] = self._add_columns(t"coalesce({score}, {self._build_row_error(census_model, response_model)})")
        bases = Sql(format_text_list(record.basis for record in self.models))
        model_ids, name = Sql(format_text_list(self.model_indices)), Sql(f"{PREFIX}name")
        is_passthrough = t"not starts_with({name}, {PREFIX}) and lower({name}) not in ('score', 'basis', 'model_id')"
        # The macro is loaded whenever the database is opened, and one string loads faster than thousands of literals.
        points_text = f"[{','.join(f'{points:.8g}' for points in self.points)}]"
        return render_sql(
            t"with {POINTS} as materialized (select {points_text}::double[] as {POINTS})\n"
            t"select columns(lambda {name}: {is_passthrough}), {score}::float as score,\n"
            t"case when {score} is not null then ({bases})[{model}] end as basis,\n"
            t"case when {score} is not null then ({model_ids})[{model}] end as model_id\nfrom {self.from_clause}"
        )

    def _build_input_relation(self) -> Sql:
        """Return a subquery of the input relation, with an alias for each model input and the row's list index.

        A name resolves to the relation's column if it exists, and otherwise to the null alias of the same name.
        """
        nulls = [t"null::{Sql(MISSING_COLUMN_TYPE)} as {name:identifier}" for name in self.aliases]
        aliases = [*(Sql(f"{PREFIX}null_{index}") for index in range(len(nulls))), *self.aliases.values()]
        select = t"select {nulls}, {self.aliases:identifier}, * from query_table({self._build_checked_name()})"
        list_name = t"coalesce(as_list, {self.aliases['list_name']}::varchar)"
        # The last row of models.in_use is the default.
        list_index = _build_case(
            list_name, {name: index for index, name in enumerate(self.list_names)}, len(self.lists) - 1
        )
        is_refused = t"{self.aliases['is_profiling_refused']}::varchar::boolean"
        return render_sql(
            t"(select *, case when {is_refused} then null else {list_index} end as {LIST_INDEX}\n"
            t"from ({select}) as input_rows ({aliases}))"
        )

    def _build_checked_name(self) -> Sql:
        """Return `relation_name`, wrapped in argument checks that raise at bind time, whichever rows are read."""
        has_no_sql_form = self.promoted_family != "scorecard" and not self.response_scorecards
        no_sql_form_error = _format_no_sql_form_error(f"The promoted model, {self.promoted_family},")
        checks = [
            _build_check(t"with_model is null and {has_no_sql_form}", no_sql_form_error),
            _build_check(t"{not self.models}", "There is no model yet. Run `almoner train` or `almoner score`."),
            _build_argument_check("as_list", "one of the lists", self.list_names),
            _build_argument_check("with_model", "a model in use", list(self.model_indices)),
        ]
        if self.response_scorecards:
            message = "A response model reads scores.inputs. Run `use NAME`, with the copy's attached name."
            checks.append(_build_check(t"current_database() = 'memory' and {CATALOG_PREFIX} = ''", message))
        return render_sql(t"case {join_sql(' ', checks)} else relation_name end")

    def _add_columns(self, *values: Statement) -> list[Sql]:
        """Wrap `from_clause` in a select that adds `values`, and return their aliases.

        DuckDB inlines an expression into each use unless it can raise, so each has an unreachable error branch.
        """
        columns = {Sql(f"{PREFIX}{next(self.counter)}"): render_sql(value) for value in values}
        expressions = [
            t"case when {LIST_INDEX} >= 0 then {value} when {LIST_INDEX} < 0 then error('') end as {alias}"
            for alias, value in columns.items()
        ]
        self.from_clause = render_sql(t"(select {[Sql('*'), *expressions]}\nfrom {self.from_clause})")
        return list(columns)

    def _add_model_columns(self) -> list[Sql]:
        """Add each row's census and response model indices. A response `with_model` implies its list's census model."""
        by_argument = {model_id: _ListModels(None, model_id, None) for model_id in self.model_indices}
        by_argument |= {row.response_id: row for row in self.lists if row.response_id}

        def build_model_index(get_model_id: Callable[[_ListModels], str | None]) -> Sql:
            def get_index(row: _ListModels) -> int | None:
                return self.model_indices.get(get_model_id(row) or "")

            list_default = _build_case(LIST_INDEX, dict(enumerate(map(get_index, self.lists))))
            indices = {model_id: get_index(row) for model_id, row in by_argument.items()}
            return render_sql(t"({_build_case('with_model', indices, list_default)})::integer")

        census_model, response_model = self._add_columns(
            build_model_index(lambda row: row.census_id), build_model_index(lambda row: row.response_id)
        )
        if self.response_scorecards:
            self._join_stored_inputs(response_model)
        self.from_clause = render_sql(t"(from {self.from_clause}, {POINTS})")
        return [census_model, response_model]

    def _join_stored_inputs(self, response_model: Sql) -> None:
        """Add STORED_INPUTS, the donor's row of scores.inputs in the list that `response_model` was trained for."""
        list_names = {row.response_id: row.list_name for row in self.lists if row.list_name is not None}
        by_index = {self.model_indices[model_id]: list_names[model_id] for model_id in self.response_scorecards}
        targets = [model.target for model in self.models if not model.is_population_model]
        inputs = t"query_table({CATALOG_PREFIX} || 'scores.inputs') where target in ({targets})"
        list_name, donor_id = Sql(f"{PREFIX}list_name"), Sql(f"{PREFIX}donor_id")
        self.from_clause = render_sql(
            t"(from {self.from_clause} left join (select list_name, donor_id, inputs from {inputs}) "
            t"as inputs ({list_name}, {donor_id}, {STORED_INPUTS}) "
            t"on {list_name} = {_build_case(response_model, by_index)} "
            t"and {donor_id} = {self.aliases['donor_id']}::varchar)"
        )

    def _add_score_column(
        self, scorecards: Mapping[str, ScorecardSql], model: Sql, build_value: Callable[[Row, int], Sql]
    ) -> Sql:
        """Add the score of `scorecards`. It is null if `model` selects none of them, or the row cannot be scored."""
        scores = {}
        for model_id, scorecard in scorecards.items():
            model_index = self.model_indices[model_id]
            guard = t"case when {model} = {model_index} then"
            inputs = (build_value(column, index) for index, column in enumerate(scorecard.columns, start=1))
            values = self._add_columns(*(t"{guard} {value} end" for value in inputs))
            bins = self._add_columns(*(t"{guard} {Sql(bin_)} end" for bin_ in scorecard.build_bin_expressions(values)))
            required = {
                name: value for name, value in zip(scorecard.names, values, strict=True) if name != CENSUS_SCORE
            }
            has_any_value = join_sql(" or ", (t"{value} is not null" for value in required.values())) or False
            is_scorable = t"{self._find_missing_column(required)} is null and ({has_any_value})"
            if model_id in self.response_scorecards:
                is_scorable = t"{STORED_INPUTS} is not null or {is_scorable}"
            probability = Sql(scorecard.build_probability_expression(bins, POINTS, self.points))
            scores[model_index] = t"case when {is_scorable} then {probability} end"
        return self._add_columns(t"({_build_case(model, scores)})::float")[0]

    def _add_response_score_column(self, model: Sql, census_score: Sql) -> Sql:
        """Add the response model's score. An input that the relation does not supply comes from scores.inputs."""

        def build_value(column: Row, index: int) -> Sql:
            value, stored = self._cast_input(column), t"nullif({STORED_INPUTS}[{index}], 'nan'::float)"
            if column["vocabulary"] is not None:
                vocabulary = t"({Sql(format_text_list(column['vocabulary']))})"
                code = t"coalesce(list_position({vocabulary}, {value}), {stored}::integer + 1)"
                return render_sql(t"{vocabulary}[{code}]")
            if column["name"] == CENSUS_SCORE:
                # A rounding difference from the stored score must not cross a bin edge.
                stable_score = t"case when abs({census_score} - {stored}) < 2e-6 then {stored} else {census_score} end"
                return render_sql(t"coalesce({value}, {stable_score}, {stored})")
            return render_sql(t"coalesce({value}, {stored})")

        return self._add_score_column(self.response_scorecards, model, build_value)

    def _cast_input(self, column: Row) -> Sql:
        """A number is cast to double, as in clean.donors, and then to float, as in training."""
        alias = self.aliases[column["name"]]
        if column["vocabulary"] is None:
            return render_sql(t"try_cast({alias}::double as float)")
        return render_sql(t"{alias}::varchar")

    def _find_missing_column(self, names: Iterable[str]) -> Sql:
        """Return an expression for the first of `names` that the relation lacks, or null if it has them all."""
        branches = [t"when typeof({self.aliases[name]}) = {MISSING_COLUMN_TYPE} then {name}" for name in names]
        return render_sql(t"case {join_sql(' ', branches)} end" if branches else "null::varchar")

    def _build_missing_column_error(self, scorecard: ScorecardSql) -> Sql:
        names = [name for name in scorecard.names if name != CENSUS_SCORE]
        advice = f". The model reads {format_list(names)}. Pass null for unknown values."
        return render_sql(t"'The relation has no column ' || {self._find_missing_column(names)} || {advice}")

    def _build_row_error(self, census_model: Sql, response_model: Sql) -> Sql:
        """Return an expression for an unscored row: an error for a missing column or a non-SQL model, else null."""
        census_errors: dict[int, str] = {}
        response_errors: dict[int, str] = {}
        for model_id, index in self.model_indices.items():
            if model_id in self.response_scorecards:
                response_errors[index] = self._build_missing_column_error(self.response_scorecards[model_id])
            elif model_id in self.census_scorecards:
                census_errors[index] = self._build_missing_column_error(self.census_scorecards[model_id])
            else:
                census_errors[index] = _format_no_sql_form_error(model_id)
        has_no_ids = t"{self._find_missing_column(['donor_id'])} is not null"
        response_error = t"case when {has_no_ids} then {_build_case(response_model, response_errors)} end"
        error = _build_case(census_model, census_errors, response_error)
        return render_sql(t"case when ({error}) is not null then error(({error})::varchar) end")


def _format_no_sql_form_error(model: str) -> str:
    return f"{model} has no SQL form. Read scores.latest, or run `almoner promote scorecard` and `almoner score`."


def _build_case[Key](operand: Statement, results: Mapping[Key, object], default: object = None) -> Sql:
    """Return a case expression that looks up `operand` in `results`. Values that are not SQL become literals."""
    branches = [t"when {render_sql(operand)} = {key} then {result}" for key, result in results.items()]
    return render_sql(t"case {join_sql(' ', branches)} else {default} end" if branches else t"{default}")


def _build_check(condition: Statement, message: str) -> Sql:
    return render_sql(t"when {render_sql(condition)} then error({message})")


def _build_argument_check(parameter: str, description: str, allowed_values: list[str]) -> Sql:
    argument, allowed = Sql(parameter), Sql(format_text_list(allowed_values))
    return _build_check(
        t"{argument} is not null and not list_contains({allowed}, {argument}::varchar)",
        f"{parameter} must be {description}: {format_list(allowed_values)}.",
    )
