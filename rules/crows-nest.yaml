name: Crow's Nest
about: Short Plank, with the Ship, Captain and Crew taken in any order.
language: 2
extends: short-plank
params:
  in_order: false
