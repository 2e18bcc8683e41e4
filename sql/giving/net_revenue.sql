-- Revenue minus the cost of letter_count letters. Every net amount, forecast or actual, is computed here.
create or replace macro giving.net_revenue(revenue, letter_count, cost_per_letter) as
revenue - letter_count * cost_per_letter;
