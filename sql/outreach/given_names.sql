-- Returns the first given name of each person in `parsed_name`, a result of outreach.parse_name. A person with only a
-- title, as in "Mr & Mrs John Smith", gives an empty string, which matches any given name.
create or replace macro outreach.given_names(parsed_name) as
coalesce(
    list_transform(
        parsed_name,
        lambda words: case when words = [outreach.surname(parsed_name)] then '' else coalesce(words[1], '') end
    ),
    ['']
);
