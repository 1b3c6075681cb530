from feedstill import AnalyzerSettings
from feedstill.analysis.analyzer import get_analyzer
from feedstill.analysis.unstemming import spellings
from feedstill.model.analyzer import ANSERINI


def test_each_term_gets_its_commonest_word():
    texts = ["Kubernetes and Node.js, in C#", "‘Cafés’ café’s cafés", "«Pokémon»"]
    assert spellings(texts, get_analyzer(AnalyzerSettings())) == {
        "kubernete": "kubernetes",
        "nodej": "node.js",
        "c#": "c#",
        "cafe": "cafés",
        "pokemon": "pokémon",
    }
    assert spellings(["bizarre, bizarrely bizarre"], get_analyzer(ANSERINI)) == {"bizarr": "bizarre"}
    assert spellings([], get_analyzer(ANSERINI)) == {}
