name: Head Start
about: Buccaneer Bones in which the first player starts with some ships at sea, from lane 1 up.
language: 2
extends: buccaneer-bones
params:
  at_sea: 2
rules:
  head start: at game start, for each lane in lanes with lane <= at_sea, first_player.ships[lane] = sea
says:
  head start: "{first_player} starts with ship {lane} at sea"
