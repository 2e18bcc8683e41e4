"""The target `appeal_response`: whether a donor gives in response to a letter, and how much."""

from scoring.formatting import format_money
from scoring.storage import Row, load_query
from scoring.targets.feature_sets import GIVING_HISTORY, INCOME_SCORE
from scoring.targets.label_sources import CAMPAIGNS, PAST_APPEAL, build_gift_log_source
from scoring.targets.types import Baseline, HistoryTarget, Ranking, TargetText


def _explain_score(score: Row, currency: str) -> str:
    gift, cost, net = (
        format_money(score[key], currency) for key in ("expected_gift", "cost_per_letter", "expected_net")
    )
    return (
        f"by your own results, the chance of a gift is {score['score']:.1%}. "
        f"A letter should bring {gift} and costs {cost}, so {net} net."
    )


APPEAL_RESPONSE = HistoryTarget(
    name="appeal_response",
    basis="results",
    labels=(PAST_APPEAL, CAMPAIGNS, build_gift_log_source(load_query("targets/window_gifts"))),
    get_label_window_days=lambda settings: settings.outreach.response_days,
    feature_sets=(GIVING_HISTORY, INCOME_SCORE),
    baseline=Baseline("mailing everyone", GIVING_HISTORY, ("days_since_last_gift", "gift_count", "mean_amount")),
    text=TargetText("Chance of a gift", "The chance that a donor gives in response to a letter."),
    ranking=Ranking(
        explain_score=_explain_score,
        reasons_heading="What moves the chance of a gift:",
        hides_negligible_reasons=True,
        not_recommended_reason="a letter would lose money",
        deciles_title="Forecast against actual",
        deciles_description=(
            "The letters chosen from your own results, in tenths, with what was expected when they were selected."
        ),
        deciles_score_title="Forecast response",
        words_template="net_outreach/words.txt.j2",
        html_template="targets/appeal_response.html.j2",
        text_template="targets/appeal_response.txt.j2",
        override_prefix="net_",
    ),
)
