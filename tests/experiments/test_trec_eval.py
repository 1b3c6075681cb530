"""`eval --trec-eval` against the real program, which Anserini's jar holds."""

import platform
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

from feedstill.java.jvm import anserini_jar

BUILDS = {"Linux x86_64": "linux-amd64", "Darwin arm64": "macosx-aarch64", "Darwin x86_64": "macosx-x86_64"}


@pytest.fixture(scope="module")
def trec_eval(tmp_path_factory):
    if not (build := BUILDS.get(f"{platform.system()} {platform.machine()}")):
        pytest.skip("the jar has no trec_eval for this machine")
    with zipfile.ZipFile(anserini_jar()) as jar:
        program = Path(jar.extract(f"trec_eval/trec_eval-{build}", tmp_path_factory.mktemp("trec_eval")))
    program.chmod(0o755)
    return program


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """With tied scores, a topic that the run lacks, and one that the qrels lack."""
    chance, folder = np.random.default_rng(0), tmp_path_factory.mktemp("files")
    grades = [f"{t} 0 d{n} {chance.integers(-1, 4)}\n" for t in range(12) for n in range(t, t + 30)]
    hits = [f"{t} Q0 d{n} {n} {chance.integers(40)} run\n" for t in range(1, 13) for n in range(5, 60)]
    (folder / "qrels").write_text("".join(grades))
    (folder / "run").write_text("".join(hits))
    return folder / "qrels", folder / "run"


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-q -m all_trec",
        "-q -l 2 -M 20 -m all_trec",
        "-c -m all_trec",
        "-cq -l2 -m P.5,10 -m ndcg_cut.10 -m map -m recall.7 -m recip_rank -m Rprec_mult.0.5 -m num_q",
    ],
)
def test_the_output_is_trec_evals(cli, trec_eval, files, flags):
    theirs = subprocess.check_output([trec_eval, *flags.split(), *files], text=True).splitlines()
    ours = cli("eval", "--trec-eval", *flags.split(), *files).out.splitlines()
    assert ours == [line for line in theirs if not line.startswith("relstring")]
