#!/bin/bash
queue drop archive && queue run backup && queue run invoice-17
