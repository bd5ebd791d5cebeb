# Nothing is held out. Some sentences are heard more often than the world would suggest.
repeat:
  frequent orders: {event: simple, words: [ordered, dinner|champagne], times: 9}
  popcorn: {words: [ate, popcorn], times: 9}
  water: {words: [drank, water], times: 9}
  cola: {event: simple, words: [cola], times: 5}
