"""Classes of English words. They let what is learnt about one word hold for its synonyms."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = words("it them they this that these those both")
ARTICLES = words("a an another")
DETERMINERS = ARTICLES | words("the its their our my your his her every each all any some no")
MODALS = words("should must ought need needs can could would shall want wants")
AUXILIARIES = words("is are am was were has have had does do did will may might be been being")
TOWARDS = words("to into onto ->")
INSIDE = words("in of from inside within on under at out off")
NEGATIONS = words("not never nobody nothing")
CONDITIONS = words("if unless when until once except only otherwise eventually someday provided")
# The words that start a new phrase.
LINKS = words(", : ( ) and but so then or because since although though while which")
GRAMMAR = PRONOUNS | DETERMINERS | MODALS | AUXILIARIES | TOWARDS | INSIDE | NEGATIONS | LINKS
GRAMMAR |= words("i we you me us with for as by 's too also just please instead rather than very")

PARAMETERS = words(
    "parameter parameters param params argument arguments arg args kwarg kwargs flag flags option "
    "options keyword"
)
LOCALS = words("variable var local temp temporary")
FILES = words("file files module modules script")
FOLDERS = words("package subpackage folder directory dir")
FUNCTIONS = words("function functions fn func method methods helper helpers utility utilities view")
CLASSES = words("class classes exception exceptions")
CONSTANTS = words("constant constants const attribute field")
DOCUMENTS = words(
    "everything everywhere repo repository project codebase docs documentation comment comments "
    "docstring docstrings readme references mentions occurrences"
)
USERS = DOCUMENTS | words(
    "import imports importer importers calls caller callers site sites usage usages reference "
    "places wherever anywhere elsewhere invocations"
)
SWAPS = words("swap swapped flip switch reverse exchange invert")
# The verbs of a reason, as in "to reflect its purpose".
PURPOSES = words(
    "better improve reflect match avoid reduce clarify align enhance indicate allow control "
    "make describe mirror signal help prepare"
)

CLASSES_OF_WORDS = {
    "pronoun": PRONOUNS,
    "article": ARTICLES,
    "determiner": DETERMINERS,
    "modal": MODALS,
    "auxiliary": AUXILIARIES,
    "towards": TOWARDS,
    "inside": INSIDE,
    "negation": NEGATIONS,
    "condition": CONDITIONS,
    "parameter": PARAMETERS,
    "local": LOCALS,
    "file": FILES,
    "folder": FOLDERS,
    "function": FUNCTIONS,
    "class": CLASSES,
    "constant": CONSTANTS,
    "users": USERS,
    "tests": words("test tests pytest suite unittests testsuite"),
    "rename": words(
        "rename renamed renames renaming name names named call called spell spelled spelling known"
    ),
    "change": words("change changed changing replace replacing become becomes turn prefer"),
    "move": words(
        "move moved moves moving relocate relocated put place pull pulled split separate transfer "
        "migrate shift shifted stick shove lift hoist bring rehome toss promote carve chuck mv "
        "gather collect belong belongs live lives goes sit sits home send park tuck paste merge "
        "merged merging combine combined consolidate fold join absorb"
    ),
    "extract": words("extract extracted extracting factor"),
    "inline": words("inline inlined inlining substitute"),
    "delete": words(
        "delete deleted deleting remove removed removing drop dropped dropping rid rm lose kill "
        "nuke axe eliminate erase scrap purge ditch trash bin prune retire rip strip"
    ),
    "add": words(
        "add adding added introduce give take takes accept accepts gets gain gains extend receive "
        "receives"
    ),
    "default": words("default defaults defaulting defaulted"),
    "order": SWAPS | words("reorder order first last before after ahead behind end front"),
    "pass": words("pass passes passing passed set setting enable disable explicit explicitly hand"),
    "use": words("calling use uses using used refs refers imported importing depends read reads"),
    "follow": words("update updating updated fix fixing fixed adjust adjusting correct ensure"),
    "keep": words("keep keeping kept leave leaving left stay stays remain remains preserve retain"),
    "alias": words("alias re-export re-exports reexport shim backwards backward compat importable"),
    "ask": words("who what where why how whether wonder wondering thoughts opinion"),
    # Changes to what code does, which no refactoring makes.
    "behaviour": words(
        "raise raises return returns log logs print prints retry retries cache caches memoize "
        "handle handles validate validates throw throws skip skips convert port rewrite implement "
        "optimize optimise wrap bump upgrade sort format commit deprecate document encapsulate "
        "write await store stored warn catch copy undo revert"
    ),
}
# The words that ask for some refactoring.
CHANGING = PARAMETERS.union(
    *(CLASSES_OF_WORDS[each] for each in ("rename", "move", "extract", "inline", "delete", "add"))
)
