"""The vocabulary of the bundled example, and which words go together. Model-written.

Words are known by their English form. A slash comes before an irregular plural.
"""

from typing import NamedTuple


class Noun(NamedTuple):
    french: tuple[str, str]  # Singular, plural.
    english: tuple[str, str]
    feminine: bool
    kind: str  # count, mass, single (a place, or one of a kind) or family.
    adjectives: list[str]


class Adjective(NamedTuple):
    french: list[str]  # Masculine, feminine, and their plurals.
    before_noun: bool


class Verb(NamedTuple):
    french: dict[str, str]  # By person, and "infinitive" and "participle".
    english: list[str]  # Base, third person, past.
    subjects: list[str]  # A pronoun may stand in for any person among them.
    objects: list[str]
    places: list[str]  # A preposition and a noun.


_NOUNS = """
man/men | homme | m count | young tired happy
woman/women | femme | f count | young tired happy
boy | garçon | m count | small young sick happy
girl | fille | f count | small young sick happy
child/children | enfant | m count | small sick tired happy
teacher | professeur | m count | new young strict
student | étudiant | m count | young tired serious
doctor | médecin | m count | new serious famous
baker | boulanger | m count | new old tired
farmer | fermier | m count | old strong rich
neighbor | voisin | m count | new old rich
cook | cuisinier | m count | good famous young
father | père | m family | tired strict strong
mother | mère | f family | tired happy strict
brother | frère | m family | sick strong serious
sister | sœur | f family | sick happy famous
cat | chat | m count | black white gray small
dog | chien | m count | black big old brown
horse | cheval/chevaux | m count | white brown fast strong
bird | oiseau/oiseaux | m count | blue small yellow
rabbit | lapin | m count | white gray small fast
apple | pomme | f count | red green ripe
tomato/tomatoes | tomate | f count | red ripe big
carrot | carotte | f count | small big
potato/potatoes | pomme de terre/pommes de terre | f count | small hot
cake | gâteau/gâteaux | m count | big good delicious
bread | pain | m mass | fresh hot white
cheese | fromage | m mass | fresh delicious expensive
soup | soupe | f mass | hot cold delicious
rice | riz | m mass | white hot
water | eau | f mass | cold hot clean
milk | lait | m mass | fresh cold hot
coffee | café | m mass | hot black
tea | thé | m mass | green hot
book | livre | m count | good old interesting heavy
letter | lettre | f count | long important
newspaper | journal/journaux | m count | old interesting
story/stories | histoire | f count | long sad interesting
song | chanson | f count | new sad famous
film | film | m count | good sad interesting famous
car | voiture | f count | red blue new fast expensive
truck | camion | m count | big white old heavy
bicycle | vélo | m count | new red blue green
shirt | chemise | f count | white blue clean dirty
coat | manteau/manteaux | m count | black long gray expensive
hat | chapeau/chapeaux | m count | black yellow brown big
door | porte | f count | green heavy big
window | fenêtre | f count | small big dirty
box/boxes | boîte | f count | empty heavy small
bottle | bouteille | f count | empty green
bag | sac | m count | heavy empty brown black
key | clé | f count | small old
ball | ballon | m count | red yellow blue
plate | assiette | f count | dirty clean empty white
flower | fleur | f count | yellow red white
table | table | f single | small big clean
chair | chaise | f single | old small
bed | lit | m single | big small
tree | arbre | m single | big green
house | maison | f single | big new white empty
kitchen | cuisine | f single | small clean dirty
bedroom | chambre | f single | small cold clean
bathroom | salle de bains | f single | small clean
garden | jardin | m single | big small quiet
park | parc | m single | big quiet
street | rue | f single | quiet long empty
field | champ | m single | big green
garage | garage | m single | small empty
store | magasin | m single | new big expensive
school | école | f single | new small
library | bibliothèque | f single | big quiet
hospital | hôpital | m single | new big
river | rivière | f single | cold long
"""

# A star marks those that come before the noun.
_ADJECTIVES = """
small | *petit
big | *grand
young | *jeune jeune
old | *vieux vieille vieux
new | *nouveau nouvelle nouveaux
good | *bon bonne
long | *long longue
black | noir
white | blanc blanche
gray | gris grise gris
brown | brun
red | rouge rouge
green | vert
blue | bleu
yellow | jaune jaune
tired | fatigué
happy | heureux heureuse heureux
sick | malade malade
strict | sévère sévère
serious | sérieux sérieuse sérieux
famous | célèbre célèbre
strong | fort
rich | riche riche
fast | rapide rapide
ripe | mûr
hot | chaud
cold | froid
fresh | frais fraîche frais
delicious | délicieux délicieuse délicieux
expensive | cher chère
clean | propre propre
dirty | sale sale
empty | vide vide
heavy | lourd
interesting | intéressant
important | important
sad | triste triste
quiet | calme calme
"""

# English forms | French infinitive, or every form | subjects | objects | places
_VERBS = """
eat eats ate | manger mange mange mangeons mangez mangent mangé | boy girl child | \
apple tomato cake bread cheese soup rice potato | in:kitchen in:garden
eat eats ate | manger mange mange mangeons mangez mangent mangé | rabbit horse | \
carrot apple | in:field in:garden
drink drinks drank | boire bois boit buvons buvez boivent bu | man woman doctor | \
water milk coffee tea | in:kitchen in:garden
drink drinks drank | boire bois boit buvons buvez boivent bu | cat dog | water milk | under:table
prepare prepares prepared | préparer | cook mother father | soup rice cake coffee tea | in:kitchen
cut cuts cut | couper | cook baker | bread cheese cake tomato carrot potato | on:table in:kitchen
buy buys bought | acheter achète achète achetons achetez achètent acheté | woman neighbor | \
bread milk cheese rice newspaper shirt coat hat flower ball | in:store
sell sells sold | vendre vends vend vendons vendez vendent vendu | farmer | \
apple tomato potato carrot milk horse truck | in:street
sell sells sold | vendre vends vend vendons vendez vendent vendu | baker | bread cake | in:store
read reads read | lire lis lit lisons lisez lisent lu | student teacher | \
book letter newspaper story | at:library in:bedroom in:park
write writes wrote | écrire écris écrit écrivons écrivez écrivent écrit | student teacher sister | \
letter story song book | at:library in:bedroom
sing sings sang | chanter | girl child sister | song | in:bathroom in:street
watch watches watched | regarder | brother student child | film | in:bedroom
watch watches watched | regarder | cat | bird rabbit | in:garden
drive drives drove | conduire conduis conduit conduisons conduisez conduisent conduit | \
farmer father doctor | car truck | in:street
repair repairs repaired | réparer | neighbor man brother | car truck bicycle door window | in:garage
wash washes washed | laver | cook father | plate bottle tomato | in:kitchen
wash washes washed | laver | man mother | shirt coat dog | in:bathroom
wear wears wore | porter | man woman doctor | shirt coat hat | in:street
open opens opened | ouvrir ouvre ouvre ouvrons ouvrez ouvrent ouvert | teacher woman | \
door window box bottle letter |
close closes closed | fermer | teacher neighbor | door window box bag book |
find finds found | trouver | boy girl | key bag ball box hat | under:bed under:table on:chair
lose loses lost | perdre perds perd perdons perdez perdent perdu | student brother | \
key bag ball bicycle | in:park in:street
hide hides hid | cacher | child sister | key letter box cake | under:bed behind:tree
draw draws drew | dessiner | child girl | flower horse bird cat |
help helps helped | aider | doctor teacher | child student woman man mother father |
sleep sleeps slept | dormir dors dort dormons dormez dorment dormi | cat dog | | \
on:bed on:chair under:table under:tree
sleep sleeps slept | dormir dors dort dormons dormez dorment dormi | child brother | | in:bedroom
run runs ran | courir cours court courons courez courent couru | horse dog rabbit | | \
in:field in:park behind:house
play plays played | jouer | boy girl child | | in:garden in:park in:street behind:school
swim swims swam | nager nage nage nageons nagez nagent nagé | boy girl | | in:river
sing sings sang | chanter | bird | | in:tree in:garden behind:house
work works worked | travailler | doctor | | at:hospital
work works worked | travailler | teacher | | at:school at:library
work works worked | travailler | farmer | | in:field in:garden
"""

ANIMALS = {"cat", "dog", "horse", "bird", "rabbit"}
# Nobody owns these, or says where they lie.
UNOWNED = {"man", "woman", "hospital", "park", "river", "library", "water", "tree"}
INTANGIBLE = {"song", "story", "film"}
UNGRADED = {"black", "white", "gray", "brown", "red", "green", "blue", "yellow", "empty", "new"}
UNINTENDED = {"lose", "find"}  # Nobody wants to, or must.
PREPOSITIONS = {"in": "dans", "at": "à", "on": "sur", "under": "sous", "behind": "derrière"}
PRONOUNS = {"je": "I", "il": "he", "elle": "she", "nous": "we", "vous": "you", "ils": "they"}
PERSONS = ["je", "il", "nous", "vous", "ils"]
MODALS = {
    "want": dict(zip(PERSONS, ["veux", "veut", "voulons", "voulez", "veulent"], strict=True)),
    "can": dict(zip(PERSONS, ["peux", "peut", "pouvons", "pouvez", "peuvent"], strict=True)),
    "must": dict(zip(PERSONS, ["dois", "doit", "devons", "devez", "doivent"], strict=True)),
}
HAVE = dict(zip(PERSONS, ["ai", "a", "avons", "avez", "ont"], strict=True))
TIMES = {
    "present": [("tous les jours", "every day"), ("le dimanche", "on Sundays")],
    "past": [("hier", "yesterday"), ("ce matin", "this morning")],
    "modal": [("demain", "tomorrow"), ("aujourd'hui", "today"), ("ce soir", "tonight")],
}

# The few small words that the dictionary has, and senses that the texts never use.
FUNCTION_WORDS = [("je", "I"), ("nous", "we"), ("il", "he"), ("elle", "she"), ("dans", "in")]
FUNCTION_WORDS += [("avec", "with"), ("est", "east"), ("est", "is"), ("pourquoi", "why")]
OTHER_SENSES = {
    "livre": "pound",
    "café": "café",
    "histoire": "history",
    "fille": "daughter",
    "femme": "wife",
    "grand": "tall",
    "cher": "dear",
    "propre": "own",
    "ferme": "farm",
    "journal": "diary",
    "ballon": "balloon",
    "cuisine": "cooking",
}


def _rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def _numbers(cell: str) -> tuple[str, str]:
    singular, _, plural = cell.partition("/")
    return singular, plural or singular + "s"


def _noun(english: str, french: str, grammar: str, adjectives: str) -> Noun:
    gender, kind = grammar.split()
    return Noun(_numbers(french), _numbers(english), gender == "f", kind, adjectives.split())


def _adjective(cell: str) -> Adjective:
    masculine, *given = cell.lstrip("*").split()
    feminine = given[0] if given else masculine + "e"
    plural = given[1] if given[1:] else masculine + "s"
    return Adjective([masculine, feminine, plural, feminine + "s"], cell.startswith("*"))


def _verb(english: str, french: str, subjects: str, objects: str, places: str) -> Verb:
    forms = french.split()
    if len(forms) == 1:
        forms = [french[:-2] + ending for ending in ("er", "e", "e", "ons", "ez", "ent", "é")]
    conjugation = dict(zip(["infinitive", *PERSONS, "participle"], forms, strict=True))
    return Verb(conjugation, english.split(), subjects.split(), objects.split(), places.split())


NOUNS = {noun.english[0]: noun for noun in (_noun(*row) for row in _rows(_NOUNS))}
ADJECTIVES = {english: _adjective(french) for english, french in _rows(_ADJECTIVES)}
VERBS = [_verb(*row) for row in _rows(_VERBS)]
