"""The target `income`: whether a donor has a high income. It is trained on the census."""

from scoring.formatting import format_probability
from scoring.storage import Row
from scoring.targets.feature_sets import DEMOGRAPHICS
from scoring.targets.types import Baseline, PopulationLabels, PopulationTarget, Ranking, TargetText


def _explain_score(score: Row, _: str) -> str:
    probability = format_probability(score["score"])
    return f"the chance of a high income is {probability}. A letter is recommended from {score['cut']:.3f}."


INCOME = PopulationTarget(
    name="income",
    basis="census",
    labels=PopulationLabels("clean.census", "clean.held_out"),
    feature_sets=(DEMOGRAPHICS,),
    baseline=Baseline("mailing at random"),
    text=TargetText("Chance of a high income", "The chance that a donor has a high income, by the census."),
    ranking=Ranking(
        explain_score=_explain_score,
        reasons_heading=None,
        hides_negligible_reasons=False,
        not_recommended_reason="the score is below the cut",
        deciles_title="Response by census score",
        deciles_description=(
            "These letters were chosen by the chance of a high income, which forecasts neither gifts nor revenue. "
            "If it is a good guide, the first tenths gave most."
        ),
        deciles_score_title="Chance of high income",
        words_template="outreach/words.txt.j2",
        html_template="targets/income.html.j2",
        text_template="targets/income.txt.j2",
        override_prefix="",
    ),
)
