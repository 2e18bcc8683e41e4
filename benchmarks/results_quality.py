"""The net revenue of the response model against its peers: python -m benchmarks.results_quality FILE.

FILE is the KDD Cup 1998 sample of the R package regclass (DONOR), as CSV. Without it, simulated appeals are run.
The peers need `pip install philanthropy`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.model_selection import StratifiedKFold, train_test_split
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier, XGBRegressor

from scoring import Workspace
from scoring.models.leakage import compute_weighted_auc
from scoring.models.response_dataset import ResponseDataset
from scoring.models.revenue import RESAMPLE_COUNT, fit_and_evaluate, select_by_rfm_rule, split_into_folds
from scoring.models.spec import Feature

OUTCOME_COLUMNS = ["Donate", "Donation.Amount"]
RFM_COLUMNS = {
    "mean gift": ["MONTHS_SINCE_LAST_GIFT", "LIFETIME_GIFT_COUNT", "LIFETIME_AVG_GIFT_AMT"],
    "total given": ["MONTHS_SINCE_LAST_GIFT", "LIFETIME_GIFT_COUNT", "LIFETIME_GIFT_AMOUNT"],
}
TRUE_RATE, COST, LETTER_COUNT = 0.05076, 0.68, 96_367
SAMPLE_SIZE, SAMPLE_COUNT = 3000, 10

Predictor = Callable[[pd.DataFrame, pd.DataFrame], tuple[np.ndarray, np.ndarray]]
"""Takes the training and test rows. Returns each test row's response probability and whether it is mailed."""


def evaluate_real_appeal(directory: Path, path: Path, seed: int) -> None:
    """Compare the candidates. Almoner imports the training rows as results, and the test rows as a list."""
    table = pd.read_csv(path, na_values=["?", " ."])
    workspace = Workspace.create(directory / "workspace")
    (workspace.path / "almoner.toml").write_text(f"[outreach]\ncost_per_letter = {COST}\n")
    selections = []

    def predict_with_almoner(train: pd.DataFrame, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        workspace.import_results(train, *OUTCOME_COLUMNS, true_rate=TRUE_RATE)
        workspace.import_list(test.drop(columns=OUTCOME_COLUMNS), accept=True)
        selections.append(workspace.score().verdict["is_better"])
        scores = workspace.sql("select donor_id::bigint as id, score, is_recommended from scores.latest")
        scores = scores.set_index("id").loc[test["ID"]]
        return scores["score"].to_numpy(), scores["is_recommended"].to_numpy(bool)

    # With age renamed, the census model cannot score the list, so the response model is always the one evaluated.
    table = table.rename(columns={"DONOR_AGE": "YEARS_OLD"})
    candidates = {"Almoner": predict_with_almoner, **_build_peers(table)}
    indexes, gave = np.arange(len(table)), _get_responded(table)
    trials = {
        f"Five folds of {len(table):,} rows": list(
            StratifiedKFold(5, shuffle=True, random_state=seed).split(gave, gave)
        ),
        f"The mean of {SAMPLE_COUNT} samples of {SAMPLE_SIZE:,} rows, each evaluated on all the others": [
            train_test_split(indexes, train_size=SAMPLE_SIZE, stratify=gave, random_state=seed + draw)
            for draw in range(SAMPLE_COUNT)
        ],
    }
    for title, splits in trials.items():
        print(f"\n{title}, as {LETTER_COUNT:,} letters at {COST}, with 95% bootstrap intervals\n")
        _compare_net_revenue(table, splits, candidates, seed)
        print(f"\nAlmoner selected the response model in {sum(selections)} of {len(selections)}.")
        selections.clear()


def _compare_net_revenue(table: pd.DataFrame, splits: Sequence, candidates: dict[str, Predictor], seed: int) -> None:
    """Print each candidate's net revenue. All share the bootstrap samples, so differences have paired intervals."""
    dataset = _build_dataset(table, RFM_COLUMNS["mean gift"])
    nets = np.nan_to_num(dataset.amounts.astype(float)) - COST
    random = np.random.default_rng(seed)
    bootstrap_counts = [
        np.bincount(random.integers(len(table), size=len(table)), minlength=len(table)) for _ in range(RESAMPLE_COUNT)
    ]
    # The first row is the original sample.
    weights = np.vstack([np.ones(len(table)), *bootstrap_counts]) * dataset.weights
    weights /= weights.sum(axis=1, keepdims=True)
    mail_all_net, almoner_net = LETTER_COUNT * weights @ nets, None
    print("| | Net | Times mailing everyone | Almoner's lead | Mailed | AUC |\n|---|--:|--:|--:|--:|--:|")
    for name, predict_responses in candidates.items():
        mailed, aucs = [], []
        for train, test in splits:
            probabilities, is_mailed = predict_responses(table.iloc[train], table.iloc[test])
            mailed.append(pd.Series(is_mailed, test, float))
            ranks = np.unique(probabilities, return_inverse=True)[1]
            aucs.append([compute_weighted_auc(ranks, dataset.responded[test], draw) for draw in weights[:, test]])
        mailed_fractions = pd.concat(mailed).groupby(level=0).mean().to_numpy()
        net = LETTER_COUNT * weights @ (nets * mailed_fractions)
        almoner_net = net if almoner_net is None else almoner_net
        cells = [
            _format_interval(net, ",.0f"),
            _format_interval(net / mail_all_net, ".2f"),
            "" if net is almoner_net else _format_interval(almoner_net - net, ",.0f"),
            f"{weights[0] @ mailed_fractions:.0%}",
            _format_interval(np.mean(aucs, axis=0), ".3f"),
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    lead = _format_interval(almoner_net - mail_all_net, ",.0f")
    print(f"| Mailing everyone | {_format_interval(mail_all_net, ',.0f')} | 1 | {lead} | 100% | |")


def _build_peers(table: pd.DataFrame) -> dict[str, Predictor]:
    """Return the peers, with default settings, Almoner's columns and the same correction for oversampling."""
    from philanthropy.models import AskAmountRecommender, DonorPropensityModel, MajorGiftClassifier

    inputs = pd.get_dummies(table.drop(columns=[*OUTCOME_COLUMNS, "ID", "DONOR_GENDER"])).astype(float)

    def build_two_stage_predictor(
        classifier_type: Callable, regressor_type: Callable, *, accepts_nulls: bool = True
    ) -> Predictor:
        def predict_responses(train: pd.DataFrame, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
            filled_inputs = inputs if accepts_nulls else inputs.fillna(inputs.loc[train.index].median())
            train_inputs, test_inputs, gave = (
                filled_inputs.loc[train.index].to_numpy(),
                filled_inputs.loc[test.index].to_numpy(),
                _get_responded(train),
            )
            response_weights = (
                classifier_type(random_state=0).fit(train_inputs, gave.astype(int)).predict_proba(test_inputs)[:, 1]
            )
            response_weights, nonresponse_weights = (
                response_weights * TRUE_RATE / gave.mean(),
                (1 - response_weights) * (1 - TRUE_RATE) / (1 - gave.mean()),
            )
            probabilities = response_weights / (response_weights + nonresponse_weights)
            amounts = (
                regressor_type(random_state=0)
                .fit(train_inputs[gave], train["Donation.Amount"].to_numpy()[gave])
                .predict(test_inputs)
            )
            return probabilities, probabilities * amounts > COST

        return predict_responses

    def build_amount_regressor(random_state: int) -> AskAmountRecommender:
        """Use squared error: the default loss predicts the median gift, which understates expected revenue."""
        return AskAmountRecommender(loss="squared_error", random_state=random_state)

    def predict_by_rfm_rule(
        columns: list[str], train: pd.DataFrame, test: pd.DataFrame
    ) -> tuple[np.ndarray, np.ndarray]:
        ranks = test[columns].rank(pct=True).to_numpy() @ [-1, 1, 1]
        return ranks, select_by_rfm_rule(_build_dataset(train, columns), _build_dataset(test, columns), [0, 1, 2], COST)

    return {
        "XGBoost, defaults": build_two_stage_predictor(XGBClassifier, XGBRegressor),
        "PhilanthroPy, DonorPropensityModel": build_two_stage_predictor(
            DonorPropensityModel, build_amount_regressor, accepts_nulls=False
        ),
        "PhilanthroPy, MajorGiftClassifier": build_two_stage_predictor(MajorGiftClassifier, build_amount_regressor),
        **{
            f"Recency, frequency, {amount}": partial(predict_by_rfm_rule, columns)
            for amount, columns in RFM_COLUMNS.items()
        },
    }


def _get_responded(table: pd.DataFrame) -> np.ndarray:
    return (table["Donate"] == "Yes").to_numpy()


def _build_dataset(table: pd.DataFrame, columns: list[str]) -> ResponseDataset:
    rows, amounts, ids = (table[names].to_numpy(np.float32) for names in (columns, "Donation.Amount", "ID"))
    return ResponseDataset(rows, _get_responded(table), amounts, np.ones(len(table)), ids).reweight_to_rate(TRUE_RATE)


def _format_interval(estimates: np.ndarray, format_spec: str) -> str:
    """Format `estimates[0]`, with the 95% interval of the remaining bootstrap estimates."""
    low, high = np.quantile(estimates[1:], [0.025, 0.975])
    return f"{estimates[0]:{format_spec}} ({low:{format_spec}} to {high:{format_spec}})"


SIGNALS = {
    "Noise": (lambda x: np.full(x.shape[1], -2.4), 0),
    "Weak, in many columns": (lambda x: -2.6 + 0.12 * x[:12].sum(axis=0), 0.4),
    "Strong, in two columns": (lambda x: -3.5 + 1.6 * x[0] - x[1], 0.4),
    "Bends and pairs": (lambda x: -3.5 + 1.2 * (abs(x[0]) < 0.6) + 1.5 * (x[1] > 0) * (x[2] > 0), 0.4),
}


def evaluate_simulated_appeals(seed: int, appeal_count: int = 20) -> None:
    """Print how often the model is selected on simulated appeals, and its gain against the best possible one."""
    features = [Feature(f"x{index}") for index in range(20)]
    print(
        f"\n{appeal_count} simulated appeals of {SAMPLE_SIZE:,} letters each. "
        "Gains are over mailing everyone, for 1,000\n"
    )
    print("| Signal | Selected | Gain claimed | Gain on new donors | Best possible |\n|---|--:|--:|--:|--:|")
    for title, (log_odds, slope) in SIGNALS.items():
        outcomes = []
        for appeal in range(appeal_count):
            random = np.random.default_rng([seed, appeal])
            columns = random.normal(size=(len(features), SAMPLE_SIZE + 20_000)).astype(np.float32)
            probabilities, log_amounts = expit(log_odds(columns)), 2.2 + slope * columns[-1]
            gave = random.random(len(log_amounts)) < probabilities
            amounts = np.where(gave, random.lognormal(log_amounts, 0.6), np.nan).astype(np.float32)
            population = ResponseDataset(
                np.exp(columns.T), gave, amounts, np.ones(len(gave)), np.arange(len(gave), dtype="f4")
            )
            dataset = population.take_rows(np.arange(SAMPLE_SIZE))
            fit_result = fit_and_evaluate(dataset, split_into_folds(dataset, 0), features, [], COST, 0)
            nets = (probabilities * np.exp(log_amounts + 0.6**2 / 2) - COST)[SAMPLE_SIZE:]
            is_excluded = fit_result.model.predict(list(np.exp(columns[:, SAMPLE_SIZE:])))[1] <= COST
            estimated_gain = fit_result.metrics["gain"]
            outcomes.append(
                [estimated_gain > 0, estimated_gain, -(nets * is_excluded).mean(), -np.minimum(nets, 0).mean()]
            )
        selections, *gains = np.mean(outcomes, axis=0)
        cells = " | ".join(f"{1000 * gain + 0:.0f}" for gain in gains)
        print(f"| {title} | {selections * appeal_count:.0f} of {appeal_count} | {cells} |", flush=True)


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--seed", default=1, show_default=True)
def main(file: Path | None, seed: int) -> None:
    if file is None:
        evaluate_simulated_appeals(seed)
        return
    # The peers' threads would otherwise spin on data this small.
    with TemporaryDirectory() as directory, threadpool_limits(1):
        evaluate_real_appeal(Path(directory), file, seed)


if __name__ == "__main__":
    main()
