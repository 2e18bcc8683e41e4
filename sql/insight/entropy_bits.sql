-- An aggregate: the Shannon entropy, in bits, of groups with row_count rows each. A single group gives exactly 0.
create or replace macro insight.entropy_bits(row_count) as
if(count(row_count) = 1, 0, log2(sum(row_count)) - sum(row_count * log2(row_count)) / sum(row_count));
