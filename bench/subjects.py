"""The wiki web's subjects, in three sets, and the options that choose among them."""

import argparse

SETS = {
    "twelve": "Birds Chemistry Dinosaurs Mathematics Space_Astronomy Music Countries "
    "Military_History_and_War Railway_transport Health_and_medicine Religion British_History",
    "others": "Insects_Reptiles_and_Fish Politics_and_government Engineering Television Novels "
    "Theatre Sports Philosophy World_War_II Climate_and_the_Weather Space_transport "
    "Writers_and_critics",
    # The models' constants were chosen on these alone.
    "tuning": "Physics Citizenship Language_and_literature European_Geography African_Geography "
    "Geography_of_Great_Britain Mammals Historical_figures Plants Geography_of_Asia "
    "North_American_Geography Food_and_agriculture Business_Studies IT Geology_and_geophysics "
    "Ancient_History_Classical_History_and_Mythology Political_People General_Physics Architecture "
    "General_Biology Languages Sports_and_games_people Natural_Disasters Artists Art Films Storms "
    "USA_Presidents Poetry_and_Opera Economics Environment Computer_and_Video_games "
    "Design_and_Technology Geography_of_Oceania_Australasia Monarchs_of_Great_Britain "
    "Air_and_Sea_transport",
}


def name_of(subject: str) -> str:
    return subject.replace("_", " ")


def parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    parser.add_argument("--topics", nargs="+", default=["twelve"], help=f"or {', '.join(SETS)}")
    parser.add_argument("--draws", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--examples", type=int, choices=range(6), default=5)
    parser.add_argument("--name-topic", action="store_true", help="give its name as --topic too")
    parser.add_argument("--off-topic-start", action="store_true")
    return parser


def chosen(args: argparse.Namespace) -> argparse.Namespace:
    args.topics = [topic for name in args.topics for topic in SETS.get(name, name).split()]
    return args
