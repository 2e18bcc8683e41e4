-- The display label of each population category, with the numeric value that it implies, if any.
select distinct
    vocabulary.column_name,
    vocabulary.value,
    population.fills,
    vocabulary.number,
    vocabulary.words
from clean.vocabulary
inner join staged.population_columns as population on vocabulary.column_name = population.name
where vocabulary.origin = 'almoner' and population.has_vocabulary and vocabulary.words is not null
order by all
