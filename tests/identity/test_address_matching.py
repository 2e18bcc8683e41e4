"""A suppression file and a list may each have extra or missing address parts. All donors are made up."""

import random
import string
from itertools import product

# Each pair is two different streets that share their first word.
STREET_PAIRS = [
    ("Fir St", "Fir Road"),
    ("N Main St", "N Oak St"),
    ("Oak Hill Lane", "Oak Hill Rd"),
    ("County Road 12", "County Road 14"),
    ("Elm Grove", "Elm Way"),
    ("Broadway", "Broadwalk"),
]
LEADING_LINES = ["", "Rose Cottage", "c/o Jo Made"]
TRAILING_LINES = ["", "Madeup", "Little Madeup", "St Albans", "Madeup, MA 02138"]


def join_lines(separator, *lines):
    return separator.join(line for line in lines if line)


def test_extra_address_lines_neither_hide_a_match_nor_match_another_street(charity):
    generator = random.Random(14)
    donors, suppressions, expected_suppressed = [], [("name", "address")], {}
    for letters in product(string.ascii_lowercase, repeat=2):
        donor_id, number = "x" + "".join(letters), generator.choice(["5", "12A", "940"])
        street, other_street = generator.sample(generator.choice(STREET_PAIRS), 2)
        is_same_street = generator.random() < 0.7
        listed_address = join_lines(
            generator.choice([", ", " "]),
            generator.choice(LEADING_LINES),
            f"{number} {street}",
            generator.choice(["", "Apt 2"]),
            generator.choice(TRAILING_LINES),
        )
        suppressed_address = join_lines(
            generator.choice([", ", "; ", "\r\n"]),
            generator.choice([*LEADING_LINES, "2nd Floor", "Building 7"]),
            f"{number}{generator.choice(['', ','])} {street if is_same_street else other_street}",
            generator.choice(["", "Flat 2", "#2"]),
            generator.choice([*TRAILING_LINES, "Hartford, CT 06101"]),
        )
        donors.append(f'{donor_id},Ann Made{donor_id},"{listed_address}"')
        suppressions.append((f"Ann Made{donor_id}", suppressed_address))
        expected_suppressed[donor_id] = is_same_street
    charity.import_and_score(*donors)
    charity.workspace.import_suppressions(charity.write_csv(suppressions, "suppressions.csv"))
    assert {
        donor_id: step == "opted out" for donor_id, step in charity.get_eligibility_steps().items()
    } == expected_suppressed


def test_missing_location_agrees_and_conflicting_location_needs_the_other_key_to_match(charity):
    addresses = [
        ("{} Fir St", "{} Fir Street"),
        ("Rose Cottage, {} Fir St", "{} Fir St"),
        ("{} Fir St", "No. {} Fir St"),
    ]
    addresses += [("PO Box {}", "P.O. Box {}"), ("+{} Fir St", "+{} Fir St")]
    donor_locations = list(product(["Madeup", ""], ["02138", ""]))
    file_locations = list(product(["MADEUP", "Elsewhere", ""], ["02138-1234", "78701", ""]))
    donors, suppressions, expected_suppressed = [], [("name", "address", "city", "zip")], {}
    cases = product(addresses, donor_locations, file_locations)
    for number, ((donor_address, file_address), (city, zip_code), (file_city, file_zip)) in enumerate(cases, 1):
        donors.append(f'{number},Ann Madeup,"{donor_address.format(number)}",50,,,{city},{zip_code}')
        suppressions.append(("Ann Madeup", file_address.format(number), file_city, file_zip))
        key_pairs = [(city.upper(), file_city), (zip_code, file_zip[:5])]
        comparisons = [donor_key == file_key for donor_key, file_key in key_pairs if donor_key and file_key]
        expected_suppressed[str(number)] = any(comparisons) or not comparisons
    charity.import_and_score(*donors)
    charity.workspace.import_suppressions(charity.write_csv(suppressions, "suppressions.csv"))
    assert {
        donor_id: step == "opted out" for donor_id, step in charity.get_eligibility_steps().items()
    } == expected_suppressed
