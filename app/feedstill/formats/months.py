"""The months' names in the languages of most feeds, whose servers write dates in their own locale."""

import unicodedata
from collections import defaultdict
from functools import cache

# A row for each language, January first. Other forms of a name follow a slash.
_NAMES = """
january february march april may june july august september october november december
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre
gener febrer març abril maig juny juliol agost setembre octubre novembre desembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
januar/jänner februar märz/maerz/mrz april mai juni juli august september oktober november dezember
januari februari maart/mrt april mei juni juli augustus september oktober november december
januari februari marts april maj juni juli augusti september oktober november desember
januari februari maret april mei juni juli agustus/agt september oktober nopember desember
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta \
    heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta
január február március április május június július augusztus szeptember október november december
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maja czerwiec/czerwca lipiec/lipca \
    sierpień/sierpnia wrzesień/września października listopada grudzień/grudnia
leden/ledna února březen/března duben/dubna květen/května červen/června/čvn července/červenec/čvc \
    srpen/srpna září říjen/října listopadu prosinec/prosince
январь/января февраль/февраля марта апрель/апреля май/мая июнь/июня июль/июля августа \
    сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря
січень/січня лютий/лютого березень/березня квітень/квітня травень/травня червень/червня липень/липня \
    серпень/серпня вересень/вересня жовтень/жовтня листопада грудень/грудня
ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου \
    νοεμβρίου δεκεμβρίου
"""


def month_of(word: str) -> int | None:
    """For a name or an abbreviation of it. None if it could be either of two months, as "jui" could."""
    return _months().get(_plain(word))


@cache
def _months() -> dict[str, int]:
    names, abbreviations = {}, defaultdict(set)
    for row in _NAMES.strip().split("\n"):
        for number, forms in zip(range(1, 13), _plain(row).split(), strict=True):
            for name in forms.split("/"):
                names[name] = number
                for length in range(3, len(name)):
                    abbreviations[name[:length]].add(number)
    clear = {start: numbers.pop() for start, numbers in abbreviations.items() if len(numbers) == 1}
    return clear | names | {"mar": 3}  # Finns write "marras" for November.


def _plain(text: str) -> str:
    return "".join(
        char for char in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(char)
    )
