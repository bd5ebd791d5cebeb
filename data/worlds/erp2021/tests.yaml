# Nothing is held out. Typical sentences are heard more often than the others.
repeat:
  cinema: {words: [entered, cinema, cash_register], times: 13}
  farm: {words: [entered, farm, cows], times: 13}
  school: {words: [entered, school, classroom], times: 13}
  church: {words: [entered, church, bible], times: 13}
  going away: {words: [left, bus_stop|parking|toilet|tram], times: 4}
