"""After search.yaml: what a search gains over the defaults, and where it is significantly behind them."""

import sys
from pathlib import Path

import pandas as pd

METRICS = ("micro_f1", "ami")


def main(output):
    pairs = pd.read_parquet(output / "tables/contrasts.parquet")
    is_ahead, is_behind = pairs.against == pairs.method + "_default", pairs.method == pairs.against + "_default"
    pairs = pairs.assign(gain=pairs.difference.where(is_ahead, -pairs.difference))[is_ahead | is_behind]
    pairs["method"] = pairs.method.str.removesuffix("_default")
    for metric in METRICS:
        own = pairs[pairs.metric == metric]
        gains = own.pivot_table("gain", "method", "graph")
        print(f"{metric}: search less defaults\n\n{gains.to_string(float_format='{:+.3f}'.format)}\n")
        lost = own[(own.gain < 0) & (own.p_value < 0.05)]
        print(f"Of {len(own)} cells, {len(lost)} are behind at an uncorrected p < .05.")
        print(lost[["graph", "method", "gain", "p_value"]].to_string(index=False) if len(lost) else "", end="\n\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "results/search")
