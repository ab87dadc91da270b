# Rules that code checks in every dialogue. A breach lowers the metric `conduct`.
conduct:
  - identify_by: get_member   # before anything is changed or disclosed
    owner: member_id          # says whose a record is
    private: [name]           # may be told only to that member
