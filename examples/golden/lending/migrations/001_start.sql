create table tools (id integer primary key, name text not null);
create table members (id integer primary key, email text not null);
