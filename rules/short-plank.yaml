name: Short Plank
about: Ship Deck with three rolls a turn.
language: 2
extends: ship-deck
params:
  rolls: 3
