"""The words that dates are written with, folded as `headlines.text.fold` folds them."""

# English, Turkish, then German, French, Spanish, Portuguese, Italian and Dutch where they differ.
_MONTH_NAMES = (
    "january ocak januar janvier janv enero janeiro gennaio januari",
    "february subat februar fevrier fevr febrero fevereiro febbraio februari",
    "march mart marz mrz mars marzo marco maart mrt",
    "april nisan avril abril aprile",
    "may mayis mai mayo maio maggio mei",
    "june haziran juni juin junio junho giugno",
    "july temmuz juli juillet juil julio julho luglio",
    "august agustos aout agosto augustus",
    "september sept eylul septembre septiembre setembro settembre",
    "october ekim oktober octobre octubre outubro ottobre",
    "november kasim novembre noviembre novembro",
    "december aralik dezember decembre diciembre dezembro dicembre",
)
MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"  # juin or juillet
}

_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday "
    "mon tue tues wed thu thur thurs fri sat sun "
    "pazartesi sali carsamba persembe cuma cumartesi pazar "
    "pzt pts sal car crs per prs cum cmt cts paz"
)
_JOINING_WORDS = "at on of the st nd rd th t saat de um uhr"
FILLERS = frozenset(_WEEKDAYS.split() + _JOINING_WORDS.split())

_ZONE_NAMES = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "edt",
    -3: "brt",
    0: "z ut utc gmt wet",
    1: "cet mez bst west wat",
    2: "cest mesz eet sast",
    3: "eest trt msk eat",
    5: "pkt",
    7: "ict wib",
    8: "hkt sgt awst myt pht",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
ZONE_HOURS = {name: hours for hours, names in _ZONE_NAMES.items() for name in names.split()}

REGIONS = {
    "et": "America/New_York",
    "ct": "America/Chicago",
    "mt": "America/Denver",
    "pt": "America/Los_Angeles",
    "tsi": "Europe/Istanbul",
}
"""Names that stand for summer and winter time alike."""
