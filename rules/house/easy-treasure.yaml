name: Easy Treasure
about: Buccaneer Bones in which a pair is enough to find treasure on an island.
language: 2
extends: buccaneer-bones
terms:
  finds_treasure(alike): alike >= 2
