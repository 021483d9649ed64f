"""The usual benchmark graphs: where they are, how they are read, and who made them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from eigenwalk.catalog.declarations import Citation
from eigenwalk.catalog.tasks import SOCIAL_DIMENSIONS
from eigenwalk.catalog.walks import NODE2VEC


class File(NamedTuple):
    path: str
    sha256: str
    """Of what is served, which is the archive if there is a member."""
    member: str | None = None
    name: str = ""
    """What a local copy is called, if not as the member or the path. Readers tell compression from content."""


@dataclass(frozen=True)
class Dataset:
    address: str
    """What the files' paths start from."""
    credit: str
    citation: Citation
    graph: File
    labels: File | None = None
    read_options: dict[str, Any] = field(default_factory=dict)
    label_options: dict[str, Any] = field(default_factory=dict)
    format: str = "table"


_KDD = "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining"
_PNAS = "Proceedings of the National Academy of Sciences"
_COLLECTIVE_CLASSIFICATION = Citation(
    "sen2008collective",
    "Sen, Prithviraj and Namata, Galileo and Bilgic, Mustafa and Getoor, Lise and Galligher, Brian "
    "and Eliassi-Rad, Tina",
    "Collective classification in network data",
    "AI Magazine",
    2008,
    volume="29",
    number="3",
)
KARATE_CLUB = Citation(
    "zachary1977information",
    "Zachary, Wayne W.",
    "An information flow model for conflict and fission in small groups",
    "Journal of Anthropological Research",
    1977,
    volume="33",
    number="4",
    pages="452--473",
)
_GITHUB = "https://raw.githubusercontent.com"
# The rows of Cora and Citeseer are (cited, citing), so their source is the second column.
CATALOGUE = {
    "blogcatalog": Dataset(
        f"{_GITHUB}/phanein/deepwalk/6e6dff245e4692e9bea47e9017c1034e51afbf29/",
        "Tang and Liu, Relational learning via latent social dimensions, KDD 2009",
        SOCIAL_DIMENSIONS,
        File("example_graphs/blogcatalog.mat", "d4f4fb89ce1ccd4b7e2a183386c000773cc9362cc61f1be5b246a6d9c259da8f"),
        format="mat",
    ),
    "ppi": Dataset(
        f"{_GITHUB}/eXascaleInfolab/NodeSketch/48dca4c136fd925137183757fa7a8527f030955d/",
        "BioGRID interactions and MSigDB labels, prepared by Grover and Leskovec, KDD 2016",
        NODE2VEC,
        File("graphs/Homo_sapiens.mat", "8a32b88b0576276f02d7aaa3fd282e8617a3e6db8d39abb6212a283363bf1183"),
        format="mat",
    ),
    "wikipedia": Dataset(
        f"{_GITHUB}/allenhaozhu/REFINE/aed3fbd55581afdd81979681a6b9bc92ba827166/",
        "Mahoney's Wikipedia text and Stanford tagger labels, prepared by Grover and Leskovec, KDD 2016",
        NODE2VEC,
        File("data/POS.mat", "b40977b48dec1d5016af0f6d5d2bce6f1c1037ccab948c2bbe324cea16754835"),
        format="mat",
    ),
    "cora": Dataset(
        f"{_GITHUB}/tkipf/pygcn/1600b5b748b3976413d1e307540ccc62605b4d6d/",
        "McCallum et al., 2000; Sen et al., Collective classification in network data, AI Magazine 2008",
        _COLLECTIVE_CLASSIFICATION,
        File("data/cora/cora.cites", "ec1a372391b7f0f60a6aff0084e8abd8f19f0faa7e1f2441a41c492042d5945e"),
        File("data/cora/cora.content", "b8ebed0fd45e53995abafd1b70cf6a9fcc8f86abc5826d69b97fe6ca46e9c8ee"),
        read_options={"source": 2, "target": 1},
        label_options={"column": -1},
    ),
    "citeseer": Dataset(
        "https://linqs-data.soe.ucsc.edu/public/lbc/",
        "Giles et al., 1998; Sen et al., Collective classification in network data, AI Magazine 2008",
        _COLLECTIVE_CLASSIFICATION,
        File(
            "citeseer.tgz",
            "b02ee7b5d83130f8fd45b59017a76fdae3e998629a1904c2c5e07343a9664685",
            "citeseer/citeseer.cites",
        ),
        File(
            "citeseer.tgz",
            "b02ee7b5d83130f8fd45b59017a76fdae3e998629a1904c2c5e07343a9664685",
            "citeseer/citeseer.content",
            name="citeseer.content.gz",
        ),
        read_options={"source": 2, "target": 1},
        label_options={"column": -1},
    ),
    "polblogs": Dataset(
        f"{_GITHUB}/gephi/gephi-toolkit-demos/73507a7f7110e6584201fde34c7a1ac5a344cc9a/",
        "Adamic and Glance, The political blogosphere and the 2004 US election, 2005",
        Citation(
            "adamic2005political",
            "Adamic, Lada A. and Glance, Natalie",
            "The political blogosphere and the 2004 U.S. election: divided they blog",
            "International Workshop on Link Discovery",
            2005,
            "inproceedings",
        ),
        File(
            "src/main/resources/org/gephi/toolkit/demos/polblogs.gml",
            "bd83e3dd2397a57d2252cc212524c21fee6708663136898d4ace523224bdc632",
        ),
        label_options={"attribute": "value"},
        format="gml",
    ),
    "polbooks": Dataset(
        f"{_GITHUB}/vlivashkin/community-graphs/e282fe406e8b0c7b09a1d0c59af95632b8757b31/",
        "Krebs, unpublished; labels by Newman, Modularity and community structure in networks, PNAS 2006",
        Citation(
            "newman2006modularity", "Newman, M. E. J.", "Modularity and community structure in networks", _PNAS, 2006
        ),
        File("raw_graphs/polbooks/polbooks.gml", "29e2439036fa4e13b478a9d4ceda78b5ab4d4d8252882a7f2b6036b028e34848"),
        label_options={"attribute": "value"},
        format="gml",
    ),
    "football": Dataset(
        f"{_GITHUB}/browniecode93/parameter-free-kmeans/d0883a010b2a08fd69168cc61cf14649f7d52c9e/",
        "Girvan and Newman, Community structure in social and biological networks, PNAS 2002",
        Citation(
            "girvan2002community",
            "Girvan, Michelle and Newman, M. E. J.",
            "Community structure in social and biological networks",
            _PNAS,
            2002,
        ),
        File("football.gml", "691340e10a939be812a4fce7a1228bdd425dcb30e69381e298ba8cfdc97952ed"),
        label_options={"attribute": "value"},
        format="gml",
    ),
    "ego_facebook": Dataset(
        f"{_GITHUB}/colingo1/triangle-counting/3cd5eaeb1f369fd66b60a11b55e7ee2411f14315/",
        "McAuley and Leskovec, Learning to discover social circles in ego networks, NIPS 2012",
        Citation(
            "mcauley2012learning",
            "McAuley, Julian and Leskovec, Jure",
            "Learning to discover social circles in ego networks",
            "Advances in Neural Information Processing Systems",
            2012,
            "inproceedings",
        ),
        File("data/facebook_combined.txt", "f41c026ed8af3cc3359f1ca5573d0605fb09ae0eefa34544b820fd8c6e2ef296"),
    ),
    "deezer_europe": Dataset(
        f"{_GITHUB}/benedekrozemberczki/karateclub/cb46a91df8dcbeb2570debcf6a9d0c518107a2de/",
        "Rozemberczki and Sarkar, Characteristic functions on graphs, CIKM 2020",
        Citation(
            "rozemberczki2020characteristic",
            "Rozemberczki, Benedek and Sarkar, Rik",
            "Characteristic Functions on Graphs: Birds of a Feather, from Statistical Descriptors to Parametric Models",
            "ACM International Conference on Information and Knowledge Management",
            2020,
            "inproceedings",
        ),
        File("dataset/node_level/deezer/edges.csv", "78c3d3fc62d12ccd2a637e0151283d9ced1b4c9400dc6c0e0b0f71fcbe314091"),
        File(
            "dataset/node_level/deezer/target.csv", "9d5c5736e1d55361e9caa5ae4f96ea5f40c3a70a8cfaad332defac9d84c6b2c6"
        ),
    ),
    "com_dblp": Dataset(
        f"{_GITHUB}/GiulioRossetti/cdlib_datasets/ab0c4710a2303ba39dae278cb452fe10c4e75f64/",
        "Yang and Leskovec, ICDM 2012; from SNAP, repackaged by CDlib",
        Citation(
            "yang2012defining",
            "Yang, Jaewon and Leskovec, Jure",
            "Defining and Evaluating Network Communities based on Ground-truth",
            "IEEE International Conference on Data Mining",
            2012,
            "inproceedings",
        ),
        File("networks/dblp.csv.gz", "6b64a23e60083fa52d64320a2cd4366ff1b33d8a89ac4fa1b30f159e88c1730c"),
        File("ground_truth/dblp.json.gz", "ca7dba98bd3bdc76999fd2991d1667b7b531e8bac777986247a8dcac302c085d"),
    ),
    "usa_airports": Dataset(
        f"{_GITHUB}/leoribeiro/struc2vec/77b4cc63e79a37b1496f340c7772d932038417ec/",
        "Ribeiro, Saverese and Figueiredo, struc2vec, KDD 2017",
        Citation(
            "ribeiro2017struc2vec",
            "Ribeiro, Leonardo F. R. and Saverese, Pedro H. P. and Figueiredo, Daniel R.",
            "struc2vec: Learning Node Representations from Structural Identity",
            _KDD,
            2017,
            "inproceedings",
        ),
        File("graph/usa-airports.edgelist", "c73fec3eef27ed6d6ef4d8dfa7fd1604b959601a38d399eeaa1f87e8d8d58fc0"),
        File("graph/labels-usa-airports.txt", "d4062ff3b3a67c3ae72b581bb68228433223e35d6f0b2d41844d197ad3772195"),
    ),
    "email_eu_core": Dataset(
        "https://snap.stanford.edu/data/",
        "Yin, Benson, Leskovec and Gleich, KDD 2017; Leskovec, Kleinberg and Faloutsos, TKDD 2007",
        Citation(
            "yin2017local",
            "Yin, Hao and Benson, Austin R. and Leskovec, Jure and Gleich, David F.",
            "Local Higher-Order Graph Clustering",
            _KDD,
            2017,
            "inproceedings",
        ),
        File(
            "email-Eu-core.txt.gz",
            "4b47acdb80197b085fe63c819c357ae488131ee904ed93d1b219a68b0f9e245f",
            name="email-Eu-core.txt",
        ),
        File(
            "email-Eu-core-department-labels.txt.gz",
            "e5abe5b4581a480032a63adcf2576c161785f45692642c6ebb0b1276f0f33669",
            name="email-Eu-core-department-labels.txt",
        ),
    ),
}
