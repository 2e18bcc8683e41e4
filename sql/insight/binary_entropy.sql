-- The entropy, in bits, of a binary label that is true in positive_count of row_count rows.
create or replace macro insight.binary_entropy(positive_count, row_count) as
case
    when positive_count in (0, row_count) then 0
    else
        -positive_count / row_count * log2(positive_count / row_count)
        - (row_count - positive_count) / row_count * log2((row_count - positive_count) / row_count)
end;
