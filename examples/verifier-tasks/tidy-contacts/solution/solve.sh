#!/bin/bash
tr '[:upper:]' '[:lower:]' </app/contacts.txt | sort -u -o /app/contacts.txt
