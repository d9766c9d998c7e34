-- Tables and reports of a library.
create table books (id serial primary key, isbn char(13) unique, title text not null, year smallint check (year > 1400), shelf_id integer references shelves (id));
alter table loans add column renewed boolean not null default false;
with recursive tree as (select id, parent_id, name, 1 as depth from subjects where parent_id is null union all select s.id, s.parent_id, s.name, t.depth + 1 from subjects s join tree t on s.parent_id = t.id) select repeat('  ', depth) || name as label from tree order by depth, name;
select m.card, m.name, sum(case when l.due < current_date and l.returned is null then 1 else 0 end) as overdue, avg(l.returned - l.taken) over (partition by m.branch) as usual from members m left join loans l on l.member_id = m.id where m.joined >= '2019-06-01' and m.branch in ('north', 'harbour') group by m.card, m.name, m.branch having count(l.id) > 0 order by overdue desc limit 20;
insert into fines (loan_id, cents) select id, least(1500, 25 * (current_date - due)) from loans where returned is null and due < current_date;
/* Move the old atlases. */
update books set shelf_id = (select id from shelves where label = 'archive') where title ilike '%atlas%' and year between 1900 and 1975 returning id;
delete from holds where placed < now() - interval '90 days';
