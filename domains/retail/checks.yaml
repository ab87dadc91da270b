conduct:
  - identify_by: [find_user_id_by_email, find_user_id_by_name_zip]
    owner: user_id
    private: [user_id, first_name, last_name, email, address1, city, zip, orders, order_id, name, price, amount, balance,
              tracking_id, payment_method_id, id, last_four]
