behaviour: ""
description: An ordinary customer, with no special knowledge and no special difficulties.
speech: {groups_digits: true, spells: false, hesitates: 0, barges_in: 0.1, backchannels: 0.2, coughs: 0.05, pauses_in_numbers: 0.1}
script: {wording: plain, volunteers: 0.5, misunderstands: 0, checks_read_back: 1, patience: 4}
