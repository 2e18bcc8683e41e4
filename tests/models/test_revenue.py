"""Net revenue on arrays, against its definition in SQL."""

import numpy as np

from scoring.models.revenue import compute_net_revenue
from tests.support import fetch_value


def test_net_revenue_matches_sql_macro(census_workspace):
    revenues = np.float32([0, 0.68, 0.75, 12.34, 1e6])
    query = "select list_transform($revenues::double[], lambda revenue: giving.net_revenue(revenue, $count, $cost))"
    for letter_count, cost_per_letter in [(1, 0.68), (1, 0.75), (0, 2.5), (1200, 0.1), (3, 0.0)]:
        expected = fetch_value(
            census_workspace, query, revenues=revenues.tolist(), count=letter_count, cost=cost_per_letter
        )
        np.testing.assert_array_equal(compute_net_revenue(revenues, letter_count, cost_per_letter), expected)
