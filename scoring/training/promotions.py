"""The promoted model family and settings, and the history of promotions."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from scoring.errors import AlmonerError
from scoring.formatting import format_suggestion
from scoring.models.spec import FAMILY_TITLES, SCORECARD, FamilySettings
from scoring.storage import Database, Row, Run, load_query

WINNER = "winner"


class Promotion(Struct, frozen=True):
    """The part of a ModelSpec that does not depend on the list.

    A fitted model is never promoted, because it may have been trained on protected columns.
    """

    family: str = SCORECARD
    settings: FamilySettings = {}
    column_names: list[str] | None = None
    """The columns that the model is limited to, if it was refitted on its five most important."""
    model_id: str | None = None

    def filter_columns(self, usable_names: Sequence[str]) -> list[str]:
        names = [name for name in usable_names if self.column_names is None or name in self.column_names]
        if not names:
            raise AlmonerError(
                f"The model {self.model_id} is limited to columns that are all missing, protected or left "
                "out. Promote another, such as with `almoner promote scorecard`."
            )
        return names


class _PromotionRecord(Struct, frozen=True):
    """A row of models.promotions. The defaults describe a workspace that has no promotion."""

    run_id: int | None = None
    previous_run_id: int | None = msgspec.field(name="earlier_run_id", default=None)
    family: str = SCORECARD
    settings: str = "{}"
    column_names: list[str] | None = None
    model_id: str | None = None

    @property
    def promotion(self) -> Promotion:
        settings = msgspec.json.decode(self.settings, type=FamilySettings)
        return Promotion(self.family, settings, self.column_names, self.model_id)


def load_promotion(db: Database) -> Promotion:
    return _load_current_record(db).promotion


def promote_model(run: Run, name: str) -> Promotion:
    """Promote `name`: a model id, a family with the settings of its last comparison, or "winner"."""
    promotion, current = _find_promotion(run.db, name), _load_current_record(run.db)
    if promotion != current.promotion:
        _store_promotion(run, promotion, current.run_id)
    return promotion


def roll_back_promotion(run: Run) -> Promotion:
    """Restore the promotion that preceded the current one. Each further call goes back one more."""
    current = _load_current_record(run.db)
    if current.previous_run_id is None and current.promotion == Promotion():
        raise AlmonerError("There is no promotion to undo: lists are scored by the default, the scorecard.")
    statement = "from models.promotions where run_id = $run_id"
    previous = run.db.fetch_record(_PromotionRecord, statement, run_id=current.previous_run_id) or _PromotionRecord()
    _store_promotion(run, previous.promotion, previous.previous_run_id)
    return previous.promotion


def _find_promotion(db: Database, name: str) -> Promotion:
    if name == SCORECARD:
        return Promotion()
    rows_by_alias: dict[str, Row] = {}
    for row in db.fetch_rows(load_query("training/promotable_models")):
        for alias in (row["model_id"], row["represents_family"] and row["family"], row["is_winner"] and WINNER):
            if alias:
                rows_by_alias.setdefault(alias, row)
    if name in rows_by_alias:
        return msgspec.convert(rows_by_alias[name], _PromotionRecord).promotion
    if name in (*FAMILY_TITLES, WINNER):
        raise AlmonerError(f'Nothing has been compared, so there is no "{name}" yet. Run `almoner compare` first.')
    suggestion = format_suggestion(name, [*rows_by_alias, *FAMILY_TITLES, WINNER])
    raise AlmonerError(
        f'There is no model "{name}".{suggestion} Give a model_id or a family from models.leaderboard, or "{WINNER}".'
    )


def _load_current_record(db: Database) -> _PromotionRecord:
    statement = "from models.promotions order by run_id desc limit 1"
    return db.fetch_record(_PromotionRecord, statement) or _PromotionRecord()


def _store_promotion(run: Run, promotion: Promotion, previous_run_id: int | None) -> None:
    run.db.insert_rows(
        "models.promotions", [msgspec.to_builtins(promotion)], run_id=run.run_id, earlier_run_id=previous_run_id
    )
