"""People who were erased under 0.2.0, and the list on which they return. Everyone is made up."""

import random

import pandas as pd

from .scenario import generate_features

# Each case is the erased record, another spelling of it, and a different person nearby: name|address|city|ZIP.
CASES = [
    (
        "Ann Madeup|5 Oak Cove|Graham|27253",
        "ANN MADEUP|5 OAK COVE|GRAHAM|27253-1234",
        "Ann Madeup|7 Oak Cove|Graham|27253",
    ),
    (
        "Bo Notreal|12 Elm St Apt 4B|Graham|27253",
        "Bo Notreal|12 Elm Street #4b|Graham|27253",
        "Cy Other|12 Elm St Apt 4B|Graham|27253",
    ),
    (
        "Di Sample|Unit 3, 40 Mill Road|Graham|27253",
        "Di Sample|40 Mill Rd Unit 3|Graham|27253",
        "Di Sample|Unit 3, 42 Mill Road|Graham|27253",
    ),
    (
        "Ed Fictive|P.O. Box 77|Graham|27253",
        "Ed Fictive|Post Office Box 77|Graham|27253",
        "Ed Fictive|P.O. Box 78|Graham|27253",
    ),
    (
        "José Muñoz-Falso|8 Cañada Way|San José|95112",
        "Jose Munoz Falso|8 Canada Way|San Jose|95112",
        "Inés Muñoz-Falso|8 Cañada Way|San José|95112",
    ),
    (
        "Fay O'Madeup|9 St. Mary's Lane|Graham|27253",
        "Fay O’Madeup|9 St Marys Ln|Graham|27253",
        "Gus O'Madeup|9 St. Mary's Lane|Graham|27253",
    ),
    (
        "Hal O&#39;Fake|3 King&#39;s Ct|Graham|27253",
        "HAL O&#39;FAKE|3 King&#39;s Court|Graham|27253",
        "Hal O&#39;Fake|4 King&#39;s Ct|Graham|27253",
    ),
    (
        "Ida &amp; Jon Unreal|6 Ash Ave|Graham|27253",
        "Ida & Jon Unreal|6 Ash Avenue|Graham|27253",
        "Kit Unreal|6 Ash Ave|Graham|27253",
    ),
    (
        "Ren&eacute;e Pretend|2 Fir Trail|Graham|27253",
        "Ren&eacute;e Pretend|2 FIR TRAIL||27253",
        "Lou Pretend|2 Fir Trail|Graham|27253",
    ),
    (
        "Max Dummy|21 River Pkwy||27258.0",
        "Max Dummy|21 River Pkwy|Haw River|27258.0",
        "Max Dummy|21 River Pkwy||27259.0",
    ),
    (
        "Invented, Dr Nan A.|14 North Main Street|Graham|27253",
        "Nan Invented|14 N Main St|Graham|27253",
        "Invented, Oz|14 North Main Street|Graham|27253",
    ),
    (
        "Mr. and Mrs. Pat Mock Jr.|30 Lake Terrace|Graham|27253",
        "Mr & Mrs Pat Mock|30 Lake Ter|Graham|27253",
        "Quin Mock|32 Lake Terrace|Graham|27253",
    ),
    (
        "Rae and Sam Phony|1 First Circle|Graham|27253",
        "Rae Phony|1 First Circle|Graham|27253",
        "Tia Phony|1 First Circle|Graham|27253",
    ),
    (
        "Uma Nozip|18 Hill Crossing|Saint Paul|",
        "Uma Nozip|18 Hill Crossing|Saint Paul|55101",
        "Uma Nozip|18 Hill Crossing|Duluth|",
    ),
    ("Val Notown|RR 2 Box 15||", "Ms Val Notown|RR 2 BOX 15||", "Val Notown|RR 2 Box 16||"),
    (
        "Wyn van der Fable|Flat 2, Rose Cottage, 2 High St|Ely|CB7 4AA",
        "Wyn Van Der Fable|Flat 2 Rose Cottage 2 High Street|Ely|cb74aa",
        "Xia van der Fable|Flat 2, Rose Cottage, 2 High St|Ely|CB7 4AA",
    ),
    (
        "Yan Søren-Weiß|12½ W 3rd St|Cambridge|2138",
        "Yan Søren-Weiß|12½ West 3rd Street|Cambridge|02138",
        "Zed Søren-Weiß|12½ W 3rd St|Cambridge|2138",
    ),
]
ERASED_RECORDS, RESPELLED_RECORDS, NEIGHBOUR_RECORDS = zip(*CASES, strict=True)
RETAINED_RECORDS = [f"Zoe Retained|{number} Yew St|Graham|27253" for number in range(1, 41)]


def build_list(**records_by_prefix):
    """Build a donor list whose ids are PREFIX-INDEX."""
    rows = [
        {
            "ID": f"{prefix}-{index:02}",
            **dict(zip(["Name", "Address", "City", "ZIP"], record.split("|"), strict=True)),
            **generate_features(random.Random(record)),
        }
        for prefix, records in records_by_prefix.items()
        for index, record in enumerate(records)
    ]
    return pd.DataFrame(rows)


def build_returning_list():
    """Build a list with the erased people under new ids, their old ids at new addresses, and their neighbours."""
    return build_list(
        identical=ERASED_RECORDS,
        respelled=RESPELLED_RECORDS,
        erased=[f"Abe Moved|{number} Far Rd|Elon|27244" for number in range(1, len(CASES) + 1)],
        neighbour=NEIGHBOUR_RECORDS,
        retained=RETAINED_RECORDS,
    )
